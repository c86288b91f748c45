//! A model's server on loopback.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::provider;

#[derive(Clone, Debug)]
pub(crate) struct Received {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub(crate) enum Response {
    Whole {
        status: u16,
        headers: String,
        body: String,
    },
    /// Sends these bytes, and then nothing until the client hangs up.
    Stall(&'static str),
    /// Sends these bytes, and hangs up.
    Break(&'static str),
}

impl Received {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// All text of a chat completion's messages.
    pub(crate) fn prompt(&self) -> String {
        self.body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["content"].as_str().unwrap())
            .collect()
    }
}

impl Response {
    pub(crate) fn text(status: u16, body: impl Into<String>) -> Self {
        Self::Whole { status, headers: String::new(), body: body.into() }
    }

    pub(crate) fn json(status: u16, body: &Value) -> Self {
        Self::text(status, body.to_string()).with("content-type", "application/json")
    }

    pub(crate) fn events(events: &[Value]) -> Self {
        let event = |it: &Value| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap());
        Self::text(200, events.iter().map(event).collect::<String>())
            .with("content-type", "text/event-stream")
    }

    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            *headers += &format!("{name}: {value}\r\n");
        }
        self
    }
}

pub(crate) struct Mock {
    pub address: SocketAddr,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    /// Gives the responses in turn and then the last again, but refuses what a provider would.
    pub(crate) fn new(responses: impl Into<Vec<Response>>) -> Self {
        let responses = responses.into();
        Self::answering(move |received| responses[received.len().min(responses.len()) - 1].clone())
    }

    /// `answer` gets all requests so far, and answers the last.
    pub(crate) fn answering(
        answer: impl Fn(&[Received]) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { address: listener.local_addr().unwrap(), received: Arc::default() };
        let (received, answer) = (mock.received.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (received, answer) = (received.clone(), answer.clone());
                thread::spawn(move || serve(&stream, &received, &*answer));
            }
        });
        mock
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// The bot `bot`, which talks to this server, with some more `keys`.
    pub(crate) fn bot(&self, planner: &str, keys: Value) -> Value {
        let path = if matches!(planner, "openai" | "codex") { "/v1" } else { "" };
        let base_url = format!("http://{}{path}", self.address);
        let mut bot =
            json!({ "id": "bot", "planner": planner, "model": "m", "base_url": base_url });
        bot.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        bot
    }
}

fn serve(
    mut stream: &TcpStream,
    received: &Mutex<Vec<Received>>,
    answer: &impl Fn(&[Received]) -> Response,
) -> io::Result<()> {
    let request = read_request(stream)?;
    let response = match provider::fault(&request) {
        Some(fault) => provider::error(400, "invalid_request_error", &fault),
        None => {
            let mut received = received.lock().unwrap();
            received.push(request);
            answer(&received)
        }
    };
    match response {
        Response::Whole { status, headers, body } => {
            let length = body.len();
            write!(
                stream,
                "HTTP/1.1 {status} \r\n{headers}connection: close\r\ncontent-length: {length}\r\n\r\n{body}"
            )
        }
        Response::Break(start) => stream.write_all(start.as_bytes()),
        Response::Stall(start) => {
            stream.write_all(start.as_bytes())?;
            io::copy(&mut stream, &mut io::sink()).map(drop)
        }
    }
}

pub(crate) fn read_request(stream: &TcpStream) -> io::Result<Received> {
    let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
    while reader.read_until(b'\n', &mut head)? > 2 {}
    let mut slots = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut slots);
    request.parse(&head).map_err(io::Error::other)?;
    let header = |it: &httparse::Header<'_>| {
        (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into_owned())
    };
    let headers: HashMap<_, _> = request.headers.iter().map(header).collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let path = request.path.unwrap_or_default().to_owned();
    Ok(Received { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}
