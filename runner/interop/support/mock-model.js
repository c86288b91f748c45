// A model on loopback that a test speaks for, and that shows the test what an agent sent it.

import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const COMPLETIONS = /^\/v1\/(responses|messages)(\?|$)/;

export class MockModel {
  #arrivals = new EventEmitter();
  #requests = on(this.#arrivals, "request");
  #response;

  #server = createServer(async (request, response) => {
    if (COMPLETIONS.test(request.url)) this.#arrivals.emit("request", await json(request), response);
    else response.writeHead(404).end();
  });

  static async start(project) {
    const model = new MockModel();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    project.onClose(() => model.#server.close().closeAllConnections());
    return model;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** Waits for the next request, and gives its body. */
  async request() {
    const { value } = await this.#requests.next();
    this.#response = value[1];
    return value[0];
  }

  /** Answers the latest request with server-sent events. */
  answer(events) {
    const lines = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    this.#response.writeHead(200, { "Content-Type": "text/event-stream" }).end(lines.join(""));
  }
}
