import { render } from "preact";
import { messageOf } from "./live/api";
import { confineGestures } from "./parts/gestures";
import { Workspace } from "./state/workspace";
import "./styles/index.css";
import { App } from "./ui/App";
import { Unavailable } from "./ui/Unavailable";

confineGestures();
Workspace.load().then(
  (workspace) => render(<App workspace={workspace} />, document.body),
  (error: unknown) => render(<Unavailable message={messageOf(error)} />, document.body),
);
