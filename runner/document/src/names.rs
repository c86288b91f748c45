//! Closed sets of names that users type, and help for when they mistype one.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

/// An enum whose values have fixed names in manifests, briefs and reports.
pub trait Named: Copy + 'static {
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.name() == name)
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|value| value.name())
    }
}

/// Declares a [`Named`] enum that is displayed and stored as its name.
#[macro_export]
macro_rules! named {
    ($(#[$meta:meta])* $vis:vis enum $type:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        $vis enum $type {
            $($(#[$variant_meta])* #[cfg_attr(feature = "typescript", ts(rename = $name))] $variant,)+
        }

        impl $crate::names::Named for $type {
            const ALL: &'static [Self] = &[$(Self::$variant,)+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let name = <String as serde::Deserialize>::deserialize(deserializer)?;
                <Self as $crate::names::Named>::from_name(&name)
                    .ok_or_else(|| serde::de::Error::unknown_variant(&name, &[$($name,)+]))
            }
        }

        $crate::names::show_as_name!($type);
    };
}
pub use named;

/// Declares an enum of the names that docmuster knows, which can also hold any other name.
macro_rules! open_named {
    ($(#[$meta:meta])* $vis:vis enum $type:ident { $($variant:ident = $name:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $type {
            $($variant,)+
            /// From a custom schema, or from a document that breaks its schema.
            Other($crate::names::Interned),
        }

        impl $type {
            pub const KNOWN: &[Self] = &[$(Self::$variant,)+];

            pub fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)+
                    other => Self::Other($crate::names::Interned::new(other)),
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                    Self::Other(name) => name.as_str(),
                }
            }
        }

        $crate::names::show_as_name!($type);
    };
}
pub(crate) use open_named;

/// Displays and serialises an enum as its name.
#[macro_export]
macro_rules! show_as_name {
    ($type:ident) => {
        const _: () = {
            #[allow(unused_imports)]
            use $crate::names::Named;

            impl std::fmt::Display for $type {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.pad(self.name())
                }
            }

            impl serde::Serialize for $type {
                fn serialize<S: serde::Serializer>(
                    &self,
                    serializer: S,
                ) -> Result<S::Ok, S::Error> {
                    serializer.serialize_str(self.name())
                }
            }
        };
    };
}
pub use show_as_name;

/// A name that is kept once and for good, so that types and attributes are cheap to copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interned(&'static &'static str);

impl Interned {
    pub fn new(name: &str) -> Self {
        static NAMES: RwLock<BTreeMap<&str, Interned>> = RwLock::new(BTreeMap::new());
        let known = NAMES.read().unwrap_or_else(PoisonError::into_inner).get(name).copied();
        known.unwrap_or_else(|| {
            let interned = Self(Box::leak(Box::new(&*name.to_owned().leak())));
            NAMES.write().unwrap_or_else(PoisonError::into_inner).insert(interned.0, interned);
            interned
        })
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

/// The candidate that `typed` is most likely a slip for, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = typed.chars().count();
    let allowed = (length / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| length <= 200 && candidate.chars().count().abs_diff(length) <= allowed)
        // Each slip changes at most two of the characters in use, which rules most out cheaply.
        .filter(|candidate| {
            (letters(candidate) ^ letters(typed)).count_ones() as usize <= 2 * allowed
        })
        .map(|candidate| {
            (strsim::osa_distance(&typed.to_lowercase(), &candidate.to_lowercase()), candidate)
        })
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// A bit for each ASCII letter that the text has, in either case.
fn letters(text: &str) -> u32 {
    text.bytes().filter(u8::is_ascii_alphabetic).fold(0, |bits, byte| bits | 1 << (byte & 31))
}

/// Names the nearest candidate, or else lists them.
pub fn suggest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 30;
    let candidates: Vec<&str> = candidates.into_iter().collect();
    if let Some(name) = nearest(typed, candidates.iter().copied()) {
        return format!("did you mean `{name}`?");
    }
    let listed = list(candidates.iter().take(MOST_LISTED));
    match candidates.len() {
        0 => "there are none to choose from".to_owned(),
        1 => format!("expected {listed}"),
        2..=MOST_LISTED => format!("expected one of {listed}"),
        count => format!("expected one of {listed} or {} more", count - MOST_LISTED),
    }
}

/// "`a`, `b`, `c`", or "nothing".
pub fn list(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let quoted: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if quoted.is_empty() { "nothing".to_owned() } else { quoted.join(", ") }
}

/// "1 step", "2 steps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text in double quotes, cut to a length that fits in a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_slips_and_lists_otherwise() {
        let keys = ["jobs", "golden", "max_steps"];
        assert_eq!(suggest("jbos", keys), "did you mean `jobs`?");
        assert_eq!(suggest("maxSteps", keys), "did you mean `max_steps`?");
        assert_eq!(suggest("colour", keys), "expected one of `jobs`, `golden`, `max_steps`");
    }
}
