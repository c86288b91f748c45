//! What a host is for, with the state that only that use needs.

use super::file::File;
use super::live::Live;

pub(super) enum Mode {
    /// A document in memory, whose file is never written.
    Copy,
    /// A copy of another host, on which a scenario tries out one order of events.
    Fork {
        /// The Yjs updates that nobody has taken yet.
        feed: Vec<Vec<u8>>,
    },
    /// A run edits the document's file.
    InPlace(Box<File>),
    /// A server keeps it open while people type.
    Served {
        /// Without one, the document is a read-only copy.
        file: Option<Box<File>>,
        live: Box<Live>,
        /// The Yjs updates that have not been taken for the editors yet.
        feed: Vec<Vec<u8>>,
    },
}

impl Mode {
    pub(super) fn file(&self) -> Option<&File> {
        match self {
            Self::InPlace(file) | Self::Served { file: Some(file), .. } => Some(file),
            _ => None,
        }
    }

    pub(super) fn file_mut(&mut self) -> Option<&mut File> {
        match self {
            Self::InPlace(file) | Self::Served { file: Some(file), .. } => Some(file),
            _ => None,
        }
    }

    pub(super) fn live(&self) -> Option<&Live> {
        if let Self::Served { live, .. } = self { Some(live) } else { None }
    }

    pub(super) fn live_mut(&mut self) -> Option<&mut Live> {
        if let Self::Served { live, .. } = self { Some(live) } else { None }
    }

    pub(super) fn feed_mut(&mut self) -> Option<&mut Vec<Vec<u8>>> {
        match self {
            Self::Fork { feed } | Self::Served { feed, .. } => Some(feed),
            Self::Copy | Self::InPlace(_) => None,
        }
    }

    /// Becomes served, and keeps the file if it has one.
    pub(super) fn serve(&mut self, live: Live) {
        let file = match std::mem::replace(self, Self::Copy) {
            Self::InPlace(file) => Some(file),
            Self::Served { file, .. } => file,
            Self::Copy | Self::Fork { .. } => None,
        };
        *self = Self::Served { file, live: live.into(), feed: Vec::new() };
    }
}
