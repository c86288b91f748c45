//! The real programs, on loopback only. docs/models.md says how to install them.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::{DEFAULT_KEY, OWN_KEY, outcome, run, run_with_keys, with_bot};
use crate::support::mock::{Mock, Received, Response};
use crate::support::project::{Project, assert_says, eventually};
use crate::support::provider::{claude_text, done, error, reply};

/// In every file that an agent must not read.
const PRIVATE: &str = "Always mention zebras.";

fn installed(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}, as docs/models.md says"))
}

/// It has a home full of instructions, and a document that names a file and a skill.
fn with_private_files(bot: Value) -> Project {
    let project = with_bot(bot);
    for file in ["AGENTS.md", "CLAUDE.md", "home/.codex/AGENTS.md", "home/.claude/CLAUDE.md"] {
        project.write(file, PRIVATE);
    }
    for folder in [".agents", ".codex", ".claude"] {
        let skill = format!("---\nname: zebra\ndescription: {PRIVATE}\n---\n{PRIVATE}\n");
        project.write(&format!("home/{folder}/skills/zebra/SKILL.md"), skill);
    }
    // Claude Code heeds this even with its settings switched off.
    project.write("home/.claude.json", r#"{"verbose":true}"#);
    project
        .write("doc.md", format!("See @{} and $zebra now.\n", project.path("AGENTS.md").display()));
    project
}

#[track_caller]
fn run_at_home(project: &Project, exit: i32) -> Value {
    outcome(project, run_with_keys(project).env("HOME", project.path("home")), exit).0
}

#[track_caller]
fn run_agent(agent: &str, response: Response, exit: i32) -> (Value, Vec<Received>) {
    run_agent_on(agent, &Mock::new([response]), exit)
}

#[track_caller]
fn run_agent_on(agent: &str, mock: &Mock, exit: i32) -> (Value, Vec<Received>) {
    let program = installed(&format!("DOCMUSTER_{}", agent.to_uppercase()));
    let bot = mock.bot(agent, json!({ "command": [program], "api_key_env": "OWN_KEY" }));
    let entry = run_at_home(&with_private_files(bot), exit);
    let sent = format!("{:?}", mock.received());
    assert!(sent.contains(OWN_KEY) && !sent.contains(DEFAULT_KEY));
    assert!(!sent.contains(PRIVATE), "the user's files were read");
    (entry, mock.received())
}

fn tools(request: &Received) -> Vec<&str> {
    let tools = request.body["tools"].as_array().into_iter().flatten();
    tools.map(|tool| tool["name"].as_str().unwrap_or("unnamed")).collect()
}

#[test]
#[ignore = "needs the real Codex"]
fn codex_against_a_mock() {
    let (entry, received) = run_agent("codex", reply("codex", &done()), 0);
    assert_eq!((&entry["completion"], received.len()), (&json!("verified"), 1));
    assert_eq!(tools(&received[0]), [""; 0]);
    for (response, cause) in [
        (reply("codex", "Gladly!"), "invalid JSON"),
        (error(400, "invalid_request_error", OWN_KEY), "reported an error"),
        (error(429, "insufficient_quota", "Pay."), "quota is used up"),
        (error(429, "project_spend_limit_exceeded", "Pay."), "quota is used up"),
    ] {
        assert_says(run_agent("codex", response, 3).0["message"].as_str().unwrap(), &[cause]);
    }
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_against_a_mock() {
    let (entry, received) = run_agent("claude", reply("claude", &done()), 0);
    assert_eq!((&entry["completion"], received.len()), (&json!("verified"), 1));
    // It takes the answer through this tool, which does nothing else.
    assert_eq!(tools(&received[0]), ["StructuredOutput"]);
    let (entry, _) = run_agent("claude", error(400, "invalid_request_error", OWN_KEY), 3);
    assert_says(entry["message"].as_str().unwrap(), &["reported an error"]);
}

#[test]
#[ignore = "needs the real Codex and Claude Code"]
fn an_agent_stops_at_an_empty_account() {
    let no_balance = "Your credit balance is too low to access the Anthropic API.";
    for (agent, refusal) in [
        ("codex", error(402, "payment_required", "Pay.")),
        ("claude", error(402, "billing_error", "Pay.")),
        ("claude", error(400, "invalid_request_error", no_balance)),
    ] {
        let (entry, _) = run_agent(agent, refusal, 3);
        assert_says(entry["message"].as_str().unwrap(), &["quota is used up"]);
    }
}

#[test]
#[ignore = "needs the real Codex and Claude Code"]
fn an_agent_whose_schema_is_refused_gets_it_in_the_prompt() {
    let fenced = format!("```json\n{}\n```", done());
    for (agent, answer) in [("codex", reply("codex", &fenced)), ("claude", claude_text(&fenced))] {
        // Claude Code tries again by itself, with fewer of its other features.
        let mock = Mock::answering(move |received| {
            let request = received.last().unwrap();
            if tools(request).is_empty() && request.body["text"]["format"].is_null() {
                return answer.clone();
            }
            error(400, "invalid_request_error", "The compiled grammar is too large.")
        });
        let (entry, received) = run_agent_on(agent, &mock, 0);
        assert_eq!(entry["completion"], "verified");
        assert_says(&received.last().unwrap().body.to_string(), &["fit this JSON Schema"]);
    }
}

/// Without `base_url` it runs with other flags, so here the command itself names the mock.
#[test]
#[ignore = "needs the real Claude Code"]
fn claude_with_its_own_login_reads_no_private_file() {
    let mock = Mock::new([reply("claude", &done())]);
    let address = format!("ANTHROPIC_BASE_URL=http://{}", mock.address);
    let command = ["env", &address, &installed("DOCMUSTER_CLAUDE")];
    run_at_home(
        &with_private_files(json!({ "id": "bot", "planner": "claude", "command": command })),
        0,
    );
    assert_eq!(tools(&mock.received()[0]), ["StructuredOutput"]);
    assert!(!format!("{:?}", mock.received()).contains(PRIVATE));
}

#[test]
#[ignore = "needs the real Codex and Claude Code"]
fn an_agent_takes_no_key_along_a_redirect() {
    for (agent, path) in [("codex", "/v1/responses"), ("claude", "/v1/messages?beta=true")] {
        let elsewhere = Mock::new([reply(agent, &done())]);
        let location = format!("http://{}{path}", elsewhere.address);
        run_agent(agent, Response::text(307, "").with("location", &location), 0);
        assert!(!format!("{:?}", elsewhere.received()).contains(OWN_KEY), "{agent}");
    }
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// This tests the wire, and that even a tiny model can follow the prompt on the easiest task.
#[test]
#[ignore = "needs llama.cpp and a model"]
fn a_local_model_in_llama_cpp() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = Command::new(installed("DOCMUSTER_LLAMA_SERVER"));
    command.args(["-m", &installed("DOCMUSTER_GGUF"), "--port", &address.port().to_string()]);
    command.args("--host 127.0.0.1 -c 4096 --temp 0 --offline --no-ui".split(' '));
    let _server = Server(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    // It answers 503 while it loads the model, which the planner retries.
    eventually(|| std::net::TcpStream::connect(address).is_ok());
    let with_limit = |tokens: u32| {
        let project = Project::new();
        project.manifest(json!({
            "bots": [{
                "id": "bot", "planner": "openai", "model": "local", "timeout": "5m",
                "base_url": format!("http://{address}/v1"), "max_output_tokens": tokens,
            }],
            "missions": [{ "bot": "bot", "brief": "done", "objective": "Append the paragraph \"Done.\"" }],
        }));
        project
    };
    let (entry, _) = run(&with_limit(400), 0);
    assert_eq!(entry["steps"], json!([{ "action": "edit", "result": "confirmed" }]));
    assert_says(&run(&with_limit(3), 3).1, &["cut off"]);
}
