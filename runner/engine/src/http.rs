//! The HTTP client for models and docmuster servers, and what a response says about retrying.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode, Url, redirect};

use super::retry::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A response that has been read to its end.
pub(crate) struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// A client for requests to `url`. It follows no redirect, and uses no proxy for loopback.
pub fn client(url: &Url) -> reqwest::Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("docmuster/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        // A redirect would take the key and the document to an address that nobody named.
        .redirect(redirect::Policy::none());
    if url.scheme() == "http" {
        // A local model must work on a system that has no root certificates.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) { builder.no_proxy() } else { builder }.build()
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// None if the response's body has more than `most_bytes`.
pub(crate) async fn send(
    request: RequestBuilder,
    most_bytes: usize,
) -> reqwest::Result<Option<Response>> {
    let mut response = request.send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > most_bytes {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    let headers = std::mem::take(response.headers_mut());
    Ok(Some(Response { status: response.status(), headers, body }))
}

/// Whether a model's server means by this status a trouble that passes.
pub(crate) fn may_pass(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429)
}

impl Response {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The `error`, with what the status and the headers say about trying again.
    pub(crate) fn failure<E>(&self, error: E) -> Failure<E> {
        let advice = self.header("x-should-retry").and_then(|advice| advice.parse().ok());
        let may_pass = advice.unwrap_or(may_pass(self.status));
        Failure { error, may_pass, asked_pause: self.asked_pause() }
    }

    fn asked_pause(&self) -> Option<Duration> {
        let number = |name, per_second: f64| {
            Duration::try_from_secs_f64(self.header(name)?.parse::<f64>().ok()? / per_second).ok()
        };
        let until_date = || {
            let date = httpdate::parse_http_date(self.header("retry-after")?).ok()?;
            date.duration_since(SystemTime::now()).ok()
        };
        number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(until_date)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::retry::Retries;

    const RETRIES: Retries =
        Retries { most: 4, first_pause: Duration::from_millis(500), patience: Duration::MAX };

    fn pause_after(status: u16, headers: &[(&'static str, &str)], retries: u32) -> Option<u128> {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let status = StatusCode::from_u16(status).unwrap();
        let response = Response { status, headers: headers.collect(), body: Vec::new() };
        RETRIES.pause(&response.failure(()), retries).map(|pause| pause.as_millis())
    }

    #[test]
    fn waits_as_long_as_the_server_asks() {
        assert_eq!(pause_after(429, &[("retry-after", "3")], 0), Some(3000));
        assert_eq!(
            pause_after(429, &[("retry-after", "3"), ("retry-after-ms", "250")], 0),
            Some(250)
        );
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(600));
        assert!(
            (500_000..=600_000).contains(&pause_after(503, &[("retry-after", &date)], 0).unwrap())
        );
    }

    #[test]
    fn backs_off_where_it_asks_nothing_sensible() {
        for asked in ["-1", "NaN", "1e300", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"] {
            assert!(
                (1500..=2000).contains(&pause_after(529, &[("retry-after", asked)], 2).unwrap())
            );
        }
    }

    #[test]
    fn gives_up_on_what_will_not_pass() {
        assert_eq!(pause_after(400, &[], 0), None);
        assert_eq!(pause_after(500, &[("x-should-retry", "false")], 0), None);
        assert_eq!(pause_after(500, &[], RETRIES.most), None);
    }
}
