//! A running `docmuster serve`, and requests to it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::project::Project;

pub(crate) struct Served {
    child: Child,
    pub url: String,
    pub token: String,
}

impl Served {
    pub(crate) fn start(project: &Project, arguments: &str) -> Self {
        Self::spawn(project, project.command(&format!("serve --port 0 {arguments}")))
    }

    /// Starts a server and a task, and waits until a fail point has killed them.
    pub(crate) fn start_until(project: &Project, point: &str, task: Value) {
        let mut command = project.command("serve --port 0");
        command.env("DOCMUSTER_FAIL_POINT", point);
        let mut server = Self::spawn(project, command);
        let (body, host) = (task.to_string(), server.url.trim_start_matches("http://"));
        // It may die before it answers.
        let mut socket = std::net::TcpStream::connect(host).unwrap();
        let head = format!(
            "Host: {host}\r\nAuthorization: Bearer {}\r\nContent-Length: {}",
            server.token,
            body.len()
        );
        write!(socket, "POST /api/tasks HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
        super::project::eventually(|| server.child.try_wait().unwrap().is_some());
    }

    fn spawn(project: &Project, mut command: Command) -> Self {
        let errors = std::fs::File::create(project.path("server.log")).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(errors).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (url, token) = line
            .trim()
            .split_once("/?token=")
            .unwrap_or_else(|| panic!("{}", project.read("server.log")));
        Self { child, url: url.to_owned(), token: token.to_owned() }
    }

    /// `request` is a method and a path. Gives the status and the body.
    pub(crate) fn send(
        &self,
        request: &str,
        token: &str,
        headers: &[(&str, &str)],
        body: &Value,
    ) -> (u16, String) {
        let (method, path) = request.split_once(' ').unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
            let request = client
                .request(method.parse().unwrap(), format!("{}{path}", self.url))
                .bearer_auth(token);
            let request = headers
                .iter()
                .fold(request, |request, (name, value)| request.header(*name, *value));
            let response = request.body(body.to_string()).send().await.unwrap();
            (response.status().as_u16(), response.text().await.unwrap())
        })
    }

    /// As the owner, who must get 200.
    #[track_caller]
    pub(crate) fn ask(&self, request: &str, body: Value) -> Value {
        let (status, answer) = self.send(request, &self.token, &[], &body);
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }

    /// Calls a tool on the document `doc`.
    #[track_caller]
    pub(crate) fn tool(&self, name: &str, mut arguments: Value) -> Value {
        arguments["document"] = "doc".into();
        self.ask(&format!("POST /api/tools/{name}"), arguments)
    }

    /// Makes a decision's edits on the present revision, with some more arguments.
    #[track_caller]
    pub(crate) fn edit(&self, decision: Value, mut more: Value) -> Value {
        (more["revision"], more["edits"]) =
            (self.tool("read_document", json!({}))["revision"].clone(), decision["edits"].clone());
        self.tool("edit_document", more)
    }

    pub(crate) fn markdown(&self) -> Value {
        self.tool("read_document", json!({}))["markdown"].clone()
    }

    /// Follows a task to its end, from after an event.
    pub(crate) fn events(&self, task: &Value, after: usize) -> Vec<Value> {
        let request = format!("GET /api/tasks/{}/events", task["id"]);
        let (_, stream) =
            self.send(&request, &self.token, &[("last-event-id", &after.to_string())], &json!({}));
        stream
            .lines()
            .filter_map(|line| line.strip_prefix("data: "))
            .map(|data| serde_json::from_str(data).unwrap())
            .collect()
    }

    /// Sends SIGTERM, and gives the exit code.
    pub(crate) fn stop(mut self) -> Option<i32> {
        rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::TERM,
        )
        .unwrap();
        self.child.wait().unwrap().code()
    }
}

/// Sends SIGKILL.
impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
