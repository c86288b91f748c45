// The page of someone whom the server does not let in.

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { discard, leftWithThisToken } from "../live/unsent";
import { Face } from "../parts/Face";
import { KeptWords } from "../parts/KeptWords";

export function Unavailable({ message }: { message: string }): VNode {
  const left = useSignal(leftWithThisToken());
  return (
    <main class="blank">
      <Face color="#d05626" />
      <h1>docmuster</h1>
      <p>{message}</p>
      {left.value.map((typing) => (
        <KeptWords
          key={typing.key}
          reason={`You typed this into ${typing.document}, and it was not saved:`}
          words={typing.words}
          discard={() => {
            discard(typing);
            left.value = leftWithThisToken();
          }}
        />
      ))}
    </main>
  );
}
