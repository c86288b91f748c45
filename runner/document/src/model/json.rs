//! The tree as ProseMirror JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Attrs, Content, Inline, Mark, Node, NodeType, Piece};

fn head<M: SerializeMap>(map: &mut M, kind: impl Serialize, attrs: &Attrs) -> Result<(), M::Error> {
    map.serialize_entry("type", &kind)?;
    if attrs.is_empty() { Ok(()) } else { map.serialize_entry("attrs", attrs) }
}

impl Serialize for Attrs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl Serialize for Mark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        head(&mut map, self.kind, &self.attrs)?;
        map.end()
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.fields(&mut map)?;
        map.end()
    }
}

impl Node {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        head(map, self.kind, &self.attrs)?;
        match &self.content {
            Content::Blocks(children) if !children.is_empty() || self.kind == NodeType::Doc => {
                map.serialize_entry("content", children)
            }
            Content::Inline(inline) if !inline.is_empty() => map.serialize_entry("content", inline),
            _ => Ok(()),
        }
    }
}

impl Serialize for Inline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.pieces())
    }
}

impl Serialize for Piece<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        match self.object {
            Some(object) => object.fields(&mut map)?,
            None => {
                map.serialize_entry("type", &NodeType::Text)?;
                map.serialize_entry("text", self.text)?;
            }
        }
        if !self.marks.is_empty() {
            map.serialize_entry("marks", self.marks.as_slice())?;
        }
        map.end()
    }
}
