use std::fmt;

use serde_json::Value;
use sha2::{Digest as _, Sha256};

use super::{Attrs, Content, Node};

/// A SHA-256 digest, shown as `sha256:` and 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn half(self) -> u128 {
        u128::from_be_bytes(self.0.as_chunks().0[0])
    }

    pub fn short(self) -> u32 {
        u32::from_be_bytes([self.0[0], self.0[1], self.0[2], self.0[3]])
    }

    /// The same for equal trees, however they were spelt. Golden files hold these digests, so the
    /// encoding must not change.
    pub fn of_tree(root: &Node) -> Self {
        let mut encoder = Encoder { hasher: Sha256::new(), pending: Vec::with_capacity(2 * CHUNK) };
        encoder.node(root);
        encoder.hasher.update(&encoder.pending);
        Self(encoder.hasher.finalize().into())
    }
}

/// Hashing is faster in chunks than in the many small parts of a tree.
const CHUNK: usize = 4096;

/// Puts a length before every text and list, so that no two trees give the same bytes.
struct Encoder {
    hasher: Sha256,
    pending: Vec<u8>,
}

impl Encoder {
    fn length(&mut self, length: usize) {
        match u8::try_from(length) {
            Ok(small) if small < u8::MAX => self.pending.push(small),
            _ => {
                self.pending.push(u8::MAX);
                self.pending.extend((length as u32).to_le_bytes());
            }
        }
    }

    fn text(&mut self, text: &str) {
        self.length(text.len());
        self.pending.extend_from_slice(text.as_bytes());
    }

    fn head(&mut self, name: &str, attrs: &Attrs) {
        self.text(name);
        self.length(attrs.iter().len());
        for (name, value) in attrs.iter() {
            self.text(name);
            match (value, value.as_u64().and_then(|number| u8::try_from(number).ok())) {
                (_, Some(small)) => self.pending.extend([0, small]),
                (Value::String(text), _) => {
                    self.pending.push(1);
                    self.text(text);
                }
                (other, _) => {
                    self.pending.push(2);
                    // The order of an object's keys says nothing.
                    let mut sorted = other.clone();
                    sorted.sort_all_objects();
                    self.text(&sorted.to_string());
                }
            }
        }
    }

    fn node(&mut self, node: &Node) {
        if self.pending.len() >= CHUNK {
            self.hasher.update(&self.pending);
            self.pending.clear();
        }
        self.head(node.kind.name(), &node.attrs);
        match &node.content {
            Content::Leaf => {}
            Content::Blocks(children) => {
                self.length(children.len());
                children.iter().for_each(|child| self.node(child));
            }
            Content::Inline(inline) => {
                self.text(inline.text());
                let mut start = 0;
                for run in &inline.runs {
                    let (kinds, marks) = run.marks.parts();
                    self.length(run.end - std::mem::replace(&mut start, run.end));
                    self.pending.extend([kinds, marks.len() as u8, run.object.is_some().into()]);
                    marks.iter().for_each(|mark| self.head(mark.kind.name(), &mark.attrs));
                    run.object.iter().for_each(|object| self.node(object));
                }
            }
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (halves, _) = self.0.as_chunks::<16>();
        let [high, low] = [halves[0], halves[1]].map(u128::from_be_bytes);
        write!(f, "sha256:{high:032x}{low:032x}")
    }
}

impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Digest {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let parse = || {
            let (high, low) = text.strip_prefix("sha256:")?.split_at_checked(32)?;
            let [high, low] = [high, low].map(|half| u128::from_str_radix(half, 16).ok());
            [high?.to_be_bytes(), low?.to_be_bytes()].concat().try_into().ok()
        };
        parse().map(Self).ok_or_else(|| serde::de::Error::custom("not a digest"))
    }
}
