//! A served file, and a proxy on loopback in front of it that can lose requests and answers.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::mock::{Received, read_request};
use super::project::Project;

pub(crate) const TOKEN: &str = "the-token-of-this-test";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Answered,
    /// The server carries the request out, and the client hears nothing.
    AnswerLost,
    /// The client is told that its token is wrong, which fails at once and might pass later.
    TurnedAway,
    /// The client is sent to the same place again.
    Redirected,
}

/// Is given a tool's name, and how often that has been called before.
type Rule = Box<dyn FnMut(&str, usize) -> Fate + Send>;

struct Traffic {
    rule: Rule,
    calls: Vec<(String, Value)>,
}

pub(crate) struct Relay {
    pub address: SocketAddr,
    traffic: Arc<Mutex<Traffic>>,
    server: Child,
    target: SocketAddr,
}

impl Relay {
    /// Serves the project's live.md.
    pub(crate) fn start(project: &Project) -> Self {
        let mut command = project.command("serve live.md --port 0 --state-dir server-state");
        let mut server =
            command.env("DOCMUSTER_TOKEN", TOKEN).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let target: SocketAddr = line.split('/').nth(2).unwrap().parse().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let traffic = Traffic { rule: Box::new(|_, _| Fate::Answered), calls: Vec::new() };
        let (address, traffic) = (listener.local_addr().unwrap(), Arc::new(Mutex::new(traffic)));
        let shared = traffic.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let traffic = shared.clone();
                thread::spawn(move || pass_on(&client, target, &traffic));
            }
        });
        Self { address, traffic, server, target }
    }

    pub(crate) fn rule(&self, rule: impl FnMut(&str, usize) -> Fate + Send + 'static) {
        self.traffic.lock().unwrap().rule = Box::new(rule);
    }

    /// Calls a tool on the served file.
    pub(crate) fn ask(&self, tool: &str) -> Value {
        let (path, body) = (format!("/api/tools/{tool}"), json!({ "document": "live.md" }));
        let answer = exchange(self.target, &path, &format!("Bearer {TOKEN}"), &body).unwrap();
        serde_json::from_str(str::from_utf8(&answer).unwrap().split_once("\r\n\r\n").unwrap().1)
            .unwrap()
    }

    /// The arguments of each call of a tool.
    pub(crate) fn calls(&self, tool: &str) -> Vec<Value> {
        let calls = &self.traffic.lock().unwrap().calls;
        calls.iter().filter(|(name, _)| name == tool).map(|(_, body)| body.clone()).collect()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn pass_on(mut client: &TcpStream, target: SocketAddr, traffic: &Mutex<Traffic>) -> io::Result<()> {
    let Received { path, headers, body } = read_request(client)?;
    let fate = {
        let (Traffic { rule, calls }, tool) =
            (&mut *traffic.lock().unwrap(), path.trim_start_matches("/api/tools/"));
        let earlier = calls.iter().filter(|(name, _)| name == tool).count();
        calls.push((tool.to_owned(), body.clone()));
        rule(tool, earlier)
    };
    if fate == Fate::Redirected {
        return write!(client, "HTTP/1.1 307 \r\nlocation: {path}\r\ncontent-length: 0\r\n\r\n");
    }
    let authorization = headers.get("authorization").filter(|_| fate != Fate::TurnedAway);
    let answer = exchange(target, &path, authorization.map_or("Bearer none", |it| it), &body)?;
    if fate == Fate::AnswerLost { Ok(()) } else { client.write_all(&answer) }
}

fn exchange(
    target: SocketAddr,
    path: &str,
    authorization: &str,
    body: &Value,
) -> io::Result<Vec<u8>> {
    let body = body.to_string();
    let (mut server, mut answer, length) = (TcpStream::connect(target)?, Vec::new(), body.len());
    let request = format!(
        "POST {path} HTTP/1.1\r\nhost: {target}\r\nauthorization: {authorization}\r\n\
        connection: close\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\r\n{body}"
    );
    server.write_all(request.as_bytes())?;
    server.read_to_end(&mut answer).map(|_| answer)
}
