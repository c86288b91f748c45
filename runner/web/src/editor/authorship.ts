// What Yjs's undo does not know: which text is other people's. It takes any copy that it has
// restored for the restorer's own, and deletes a block with all that is in it.

import * as Y from "yjs";

type Ranges = ReturnType<typeof Y.createDeleteSet>;
type Step = Y.UndoManager["undoStack"][number];

/** Some of an item. `origin` is the id that it had before it was deleted and restored. */
interface Part {
  item: Y.Item | Y.GC;
  id: Y.ID;
  length: number;
  origin: Y.ID;
}

function rangesOf(parts: Part[]): Ranges {
  const ranges = Y.createDeleteSet();
  for (const [client, own] of Map.groupBy(parts, (part) => part.id.client)) {
    ranges.clients.set(
      client,
      // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Yjs does not export the class, and merging makes real ones.
      own.map(({ id, length }) => ({ clock: id.clock, len: length })),
    );
  }
  return Y.mergeDeleteSets([ranges]);
}

export class Authorship {
  /** The restored copies of other people's work. */
  private copies = Y.createDeleteSet();

  constructor(private readonly doc: Y.Doc) {}

  /** What some ids are now, after any number of restorations. */
  private *follow(id: Y.ID, length: number, origin = id): Generator<Part> {
    for (let done = 0; done < length;) {
      const after = (start: Y.ID, count = done): Y.ID =>
        Y.createID(start.client, start.clock + count);
      const item = Y.getItem(this.doc.store, after(id)) as Y.Item | Y.GC;
      const offset = id.clock + done - item.id.clock;
      const count = Math.min(item.length - offset, length - done);
      if (item instanceof Y.Item && item.redone)
        yield* this.follow(after(item.redone, offset), count, after(origin));
      else yield { item, id: after(id), length: count, origin: after(origin) };
      done += count;
    }
  }

  private partsOf(ranges: Ranges): Part[] {
    return [...ranges.clients].flatMap(([client, own]) =>
      own.flatMap(({ clock, len }) => [...this.follow(Y.createID(client, clock), len)]),
    );
  }

  private isOthers(id: Y.ID): boolean {
    return id.client !== this.doc.clientID || Y.isDeleted(this.copies, id);
  }

  /** `own` is passed over. An item can be a merger of several people's copies, so each id counts. */
  private holdsOthersWork(type: Y.AbstractType<unknown>, own = Y.createDeleteSet()): boolean {
    for (let item = type._start; item; item = item.right) {
      if (item.deleted) continue;
      for (let at = 0; at < item.length; at++) {
        const id = Y.createID(item.id.client, item.id.clock + at);
        if (this.isOthers(id) && !Y.isDeleted(own, id)) return true;
      }
      if (
        item.content instanceof Y.ContentType &&
        this.holdsOthersWork(item.content.type as Y.AbstractType<unknown>, own)
      )
        return true;
    }
    return false;
  }

  /** A block that a person began stays, with its attributes, once someone else has written in it. */
  mayDelete = (item: Y.Item): boolean => {
    const isFirstValue =
      item.parentSub !== null && item.parentSub !== "checked" && item.left === null;
    const holder: unknown =
      item.content instanceof Y.ContentType ? item.content.type : isFirstValue && item.parent;
    return !(
      holder instanceof Y.AbstractType && this.holdsOthersWork(holder as Y.AbstractType<unknown>)
    );
  };

  /**
   * Aims a step at exactly what it inserted, as that is now. False if it replaced or moved text, as
   * Enter and a change of style do, and someone has changed the result: the old text would come back
   * beside theirs.
   */
  prepare(step: Step): boolean {
    const inserted = this.partsOf(step.insertions);
    const isText = ({ item }: Part): boolean =>
      item instanceof Y.Item && item.content instanceof Y.ContentString;
    const restores = this.partsOf(step.deletions).some(
      (it) => isText(it) && !Y.isDeleted(step.insertions, it.origin),
    );
    const now = rangesOf(inserted);
    const isChanged = (part: Part): boolean => {
      const { item, origin } = part;
      if (item.deleted) return isText(part) && !Y.isDeleted(step.deletions, origin);
      return (
        item instanceof Y.Item &&
        item.content instanceof Y.ContentType &&
        this.holdsOthersWork(item.content.type as Y.AbstractType<unknown>, now)
      );
    };
    if (restores && inserted.some(isChanged)) return false;
    step.insertions = now;
    return true;
  }

  /** To be called after a step has been taken. */
  noteRestored(step: Step): void {
    const parts = this.partsOf(step.deletions).flatMap(({ item, id, origin, length }) =>
      Array.from({ length }, (_, at) => ({
        item,
        length: 1,
        id: Y.createID(id.client, id.clock + at),
        origin: Y.createID(origin.client, origin.clock + at),
      })),
    );
    this.copies = Y.mergeDeleteSets([
      this.copies,
      rangesOf(parts.filter((it) => this.isOthers(it.origin))),
    ]);
  }
}
