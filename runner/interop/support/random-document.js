// Random documents that meet a schema.

import { Mark } from "prosemirror-model";

const WORDS = ["plan", " ", "a b", "é", "e\u0301", "한글", "😀", "👩‍👩‍👧", "<&>", "*", '"\\'];
const VALUES = { string: WORDS, number: [0, 1, 2, 6, -3, 2.5, 2 ** 40], boolean: [true, false] };

export function randomDocument(random, schema) {
  return randomNode(random, schema.topNodeType, 0).toJSON();
}

function randomNode(random, type, depth) {
  const children = childTypes(random, type, depth).map((child) =>
    child.isText
      ? type.schema.text(random.pick(WORDS) + random.pick(WORDS), randomMarks(random, type))
      : randomNode(random, child, depth + 1),
  );
  return type.create(randomAttrs(random, type), children);
}

/** A walk through the content expression, which ends sooner the deeper the node is. */
function childTypes(random, type, depth) {
  const types = [];
  const goOn = () => random.chance(type.inlineContent ? 75 : 85 - 25 * depth);
  let match = type.contentMatch;
  while (match.edgeCount > 0 && (!match.validEnd || goOn())) {
    const preferred = match.next.find((edge) => edge.type.isText && random.chance(50));
    const edge = preferred ?? random.pick(match.next);
    types.push(edge.type);
    match = edge.next;
  }
  return types;
}

function randomMarks(random, parent) {
  const allowed = Object.values(parent.schema.marks).filter((type) => parent.allowsMarkType(type));
  // Each type has two chances, because some may overlap themselves.
  return random
    .some([...allowed, ...allowed], 20)
    .reduce((set, type) => type.create(randomAttrs(random, type)).addToSet(set), Mark.none);
}

function randomAttrs(random, type) {
  return Object.fromEntries(
    Object.entries(type.spec.attrs ?? {})
      .filter(([, attr]) => !("default" in attr) || random.chance(60))
      .map(([name, { validate = "string" }]) => {
        return [name, random.pick(VALUES[validate.split("|")[0]])];
      }),
  );
}
