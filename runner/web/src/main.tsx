import { render } from "preact";
import { messageOf } from "./live/api";
import { Workspace } from "./state/workspace";
import "./styles/index.css";
import { App, Unavailable } from "./ui/App";

Workspace.load().then(
  (workspace) => render(<App workspace={workspace} />, document.body),
  (error: unknown) => render(<Unavailable message={messageOf(error)} />, document.body),
);
