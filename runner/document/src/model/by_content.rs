//! The change that leads to a tree from elsewhere, whose spans and identities mean nothing here.

use std::sync::Arc;

use super::likeness::matches;
use super::{Block, Change, Content, Inline, Node, Path, Splice, text_hunks};

impl Change {
    /// Like [`Self::between`], with a splice for each changed block. All that stays keeps its
    /// place in the source of `old`, and all else has none.
    pub fn by_content(old: &Node, new: &Node) -> Self {
        let mut moved = Vec::new();
        let splices = splices(old.children(), new.children(), &[], &mut moved);
        let front_matter = (old.front_matter() != new.front_matter())
            .then(|| new.front_matter().map(str::to_owned));
        Self { splices, front_matter, moved, ..Self::default() }
    }
}

/// `path` is that of the old blocks' parent.
fn splices(old: &[Block], new: &[Block], path: &[usize], moved: &mut Vec<Path>) -> Vec<Splice> {
    let mut pairs = matches(old, new);
    pairs.retain(|pair| old[pair.old].kind == new[pair.new].kind);
    let mut origins = vec![None; new.len()];
    pairs.iter().filter(|pair| pair.moved).for_each(|pair| origins[pair.new] = Some(pair.old));
    let path_of = |index: usize| [path, &[index]].concat();

    let stayed = pairs.iter().filter(|pair| !pair.moved).map(|pair| (pair.old, pair.new));
    let (mut splices, mut at, mut at_new) = (Vec::new(), 0, 0);
    for (from, to) in stayed.chain([(old.len(), new.len())]) {
        if at < from || at_new < to {
            let arrival = |index: usize| match origins[index] {
                Some(origin) if old[origin] == new[index] => {
                    moved.push(path_of(origin));
                    old[origin].clone()
                }
                _ => unplaced(&new[index]),
            };
            let new = (at_new..to).map(arrival).collect();
            splices.push(Splice { at, old: old[at..from].to_vec(), new });
        }
        if let Some((was, is)) = old.get(from).zip(new.get(to)).filter(|(was, is)| was != is) {
            let new = vec![revised(was, is, &path_of(from), moved)];
            splices.push(Splice { at: from, old: vec![was.clone()], new });
        }
        (at, at_new) = (from + 1, to + 1);
    }
    splices
}

/// `new`, built from as much of `old` as it has kept.
fn revised(old: &Node, new: &Node, path: &[usize], moved: &mut Vec<Path>) -> Block {
    let content = match (&old.content, &new.content) {
        (Content::Blocks(old), Content::Blocks(new)) => {
            Content::Blocks(Splice::applied(&splices(old, new, path, moved), old, 0..old.len()))
        }
        (Content::Inline(old), Content::Inline(new)) => Content::Inline(revised_text(old, new)),
        _ => return unplaced(new),
    };
    Arc::new(Node { kind: new.kind, attrs: new.attrs.clone(), content, span: old.span })
}

fn revised_text(old: &Inline, new: &Inline) -> Inline {
    if old == new {
        return old.clone();
    }
    let (mut text, mut at) = (Inline::with_capacity(new.len()), 0);
    for hunk in text_hunks(old, new) {
        text.push_part(old, at..hunk.old.start);
        push_unplaced(&mut text, new, hunk.new);
        at = hunk.old.end;
    }
    text.push_part(old, at..old.len());
    text.map.typed.clone_from(&new.map.typed);
    text
}

fn push_unplaced(text: &mut Inline, other: &Inline, range: std::ops::Range<usize>) {
    for piece in other.pieces_in(range) {
        match piece.object {
            Some(object) => text.push_object(unplaced(object), piece.marks),
            None => text.push_text(piece.text, piece.marks),
        }
    }
}

fn unplaced(node: &Node) -> Block {
    let content = match &node.content {
        Content::Blocks(blocks) => Content::Blocks(blocks.iter().map(|b| unplaced(b)).collect()),
        Content::Inline(inline) => {
            let mut text = Inline::with_capacity(inline.len());
            push_unplaced(&mut text, inline, 0..inline.len());
            text.map.typed.clone_from(&inline.map.typed);
            Content::Inline(text)
        }
        Content::Leaf => Content::Leaf,
    };
    Arc::new(Node::new(node.kind, node.attrs.clone(), content))
}
