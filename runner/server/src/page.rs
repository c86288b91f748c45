//! Serves the browser workspace. It has no data, and so needs no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// Whatever a document holds, the page runs only our script and talks only to us.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// One of the files that make up the page.
pub struct PageFile {
    /// Where it is served.
    pub path: &'static str,
    pub media_type: &'static str,
    pub text: &'static str,
}

pub(crate) fn routes<S: Clone + Send + Sync + 'static>(files: &[PageFile]) -> Router<S> {
    files.iter().fold(Router::new(), |router, &PageFile { path, media_type, text }| {
        let headers = [
            (header::CONTENT_TYPE, format!("{media_type}; charset=utf-8")),
            (header::CONTENT_SECURITY_POLICY, POLICY.to_owned()),
        ];
        router.route(path, get((headers, text)))
    })
}
