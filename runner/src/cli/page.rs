//! The browser workspace that `build.rs` has bundled, or a page that says how to get it.

use docmuster_server::PageFile;

#[cfg(feature = "editor")]
pub(super) const FILES: &[PageFile] = &[
    PageFile {
        path: "/",
        media_type: "text/html",
        text: include_str!(concat!(env!("OUT_DIR"), "/web/dist/index.html")),
    },
    PageFile {
        path: "/editor.js",
        media_type: "text/javascript",
        text: include_str!(concat!(env!("OUT_DIR"), "/web/dist/editor.js")),
    },
    PageFile {
        path: "/editor.css",
        media_type: "text/css",
        text: include_str!(concat!(env!("OUT_DIR"), "/web/dist/editor.css")),
    },
];

#[cfg(not(feature = "editor"))]
pub(super) const FILES: &[PageFile] =
    &[PageFile { path: "/", media_type: "text/html", text: include_str!("no-editor.html") }];
