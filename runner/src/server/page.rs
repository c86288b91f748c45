//! The browser workspace, if it is built in. It has no data, and so needs no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// Whatever a document holds, the page runs only our script and talks only to us.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Each with its path and its type.
#[cfg(feature = "editor")]
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html", include_str!(concat!(env!("OUT_DIR"), "/web/dist/index.html"))),
    (
        "/editor.js",
        "text/javascript",
        include_str!(concat!(env!("OUT_DIR"), "/web/dist/editor.js")),
    ),
    ("/editor.css", "text/css", include_str!(concat!(env!("OUT_DIR"), "/web/dist/editor.css"))),
];

#[cfg(not(feature = "editor"))]
const FILES: &[(&str, &str, &str)] = &[("/", "text/html", include_str!("no-editor.html"))];

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, media, text)| {
        let headers = [
            (header::CONTENT_TYPE, format!("{media}; charset=utf-8")),
            (header::CONTENT_SECURITY_POLICY, POLICY.to_owned()),
        ];
        router.route(path, get((headers, text)))
    })
}
