//! One POST to a model's server, and whether to try it again.

use std::error::Error;
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode, Url, redirect};

use super::ModelFault;

/// Far more than a decision, since a reply may hold the model's reasoning too.
pub const MOST_RESPONSE: usize = 8 << 20;
const MOST_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// No whole response came. The text may name addresses, so it is only for a person.
pub struct Failure(pub ModelFault, pub String);

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        Self(
            ModelFault::Unreachable,
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
        )
    }
}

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

pub async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    let mut response = request.send().await?;
    let body = body_of(&mut response, MOST_RESPONSE).await?;
    let body = body.ok_or(Failure(ModelFault::Flooded, String::new()))?;
    Ok(Response {
        status: response.status(),
        headers: std::mem::take(response.headers_mut()),
        body,
    })
}

/// None if it has more than `most` bytes.
pub async fn body_of(
    response: &mut reqwest::Response,
    most: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > most {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// Whether the trouble is of a kind that passes.
pub fn may_pass(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429)
}

/// How long to wait after a failure, or None to give up.
pub fn pause(failed: &Result<Response, Failure>, retries: u32) -> Option<Duration> {
    let (is_worth_it, asked) = match failed {
        Ok(response) => {
            let advice = response.header("x-should-retry").and_then(|advice| advice.parse().ok());
            (advice.unwrap_or(may_pass(response.status)), response.asked_pause())
        }
        Err(Failure(fault, _)) => (matches!(fault, ModelFault::Unreachable), None),
    };
    // The jitter keeps missions that were throttled together from coming back together.
    let backed_off = || (FIRST_PAUSE * (1 << retries)).mul_f64(1.0 - fastrand::f64() / 4.0);
    (is_worth_it && retries < MOST_RETRIES).then(|| asked.unwrap_or_else(backed_off))
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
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

    fn pause_after(status: u16, headers: &[(&'static str, &str)], retries: u32) -> Option<u128> {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let status = StatusCode::from_u16(status).unwrap();
        let response = Response { status, headers: headers.collect(), body: Vec::new() };
        pause(&Ok(response), retries).map(|pause| pause.as_millis())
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
        assert_eq!(pause_after(500, &[], MOST_RETRIES), None);
    }
}
