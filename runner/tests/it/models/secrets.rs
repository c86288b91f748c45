//! Secrets that a bot inherits, and that are no model's key.

use serde_json::{Value, json};

use super::with_bot;
use crate::examples::files_in;
use crate::support::project::{Project, all_said, append, assert_says, shell_bot};

const TOKEN: &str = "ghp_0123456789abcdefghijABCDEFGHIJ";
const ENVIRONMENT: [(&str, &str); 9] = [
    ("GITHUB_TOKEN", TOKEN),
    ("DB_PASSWORD", "zebra-crossing"),
    ("DATABASE_URL", "postgres://app:giraffe-neck@db.test/app"),
    ("SIGNING_KEY", "-----BEGIN KEY-----\nMIIEvQ4DANBgkq7hkiG9w0BAQ\n-----END KEY-----"),
    ("VAULT_SECRET_ID", "6a174c20-f6de-a53c-74d2-6018fcceff64"),
    ("USER_TOKEN_PROD", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
    ("DEPLOY_KEY", "my-s3cret-value"),
    ("GITHUB_REF", "refs/heads/release-2027"),
    ("MAX_TOKENS", "12345678"),
];
const TRACES: [&str; 9] = [
    "6a174c20", "9f8e7d6c", "s3cret", "ghp_0123", "CDEFGHIJ", "zebra", "giraffe", "MIIEvQ4D",
    "okapi",
];

/// Gives all that was printed, and sees that no secret is in that or in any file that was written.
#[track_caller]
fn run_among_secrets(project: &Project, exit: i32) -> String {
    let inputs = files_in(&project.path(""));
    let mut command = project.command("run --record tape.json --report r.txt --report r.html");
    let said = all_said(command.envs(ENVIRONMENT).output().unwrap(), exit);
    let written = files_in(&project.path("")).into_iter().filter(|path| !inputs.contains(path));
    let texts = written.map(|path| std::fs::read(path).unwrap().escape_ascii().to_string());
    for text in texts.chain([said.clone()]) {
        assert_eq!(TRACES.iter().find(|&trace| text.contains(trace)), None, "{said}");
    }
    said
}

/// The script is in a file, since the journal has the manifest.
fn with_script(planner: &str, script: &str) -> Project {
    let project = with_bot(json!({ "id": "bot", "planner": planner, "command": ["sh", "bot.sh"] }));
    project.write("bot.sh", script);
    project
}

fn saying(decision: &Value) -> String {
    format!("cat <<END\n{decision}\nEND")
}

#[test]
fn a_failing_program_shows_its_environment_without_the_secrets() {
    for planner in ["command", "codex", "claude"] {
        for script in ["env | grep -v ^PATH >&2; exit 1", "env | grep -v ^PATH"] {
            assert_says(
                &run_among_secrets(&with_script(planner, script), 3),
                &[
                    "GITHUB_TOKEN=[key]",
                    "postgres://app:[key]@db.test/app",
                    "GITHUB_REF=refs/heads/release-2027",
                    "MAX_TOKENS=12345678",
                ],
            );
        }
    }
}

#[test]
fn no_part_of_a_secret_is_left_where_output_is_cut() {
    for script in [
        "printf '%s%2030s' $GITHUB_TOKEN end >&2; exit 1",
        "printf '%s%8170s' $GITHUB_TOKEN '' >&2; exit 1",
        "printf 'bad token %.10s...' $GITHUB_TOKEN >&2; exit 1",
        "echo $GITHUB_TOKEN | fold -w 17 >&2; exit 1",
        "echo cannot reach https://me:okapi-horn@git.test/r >&2; exit 1",
        r#"printf '{"action":"%s","%s":1}' $GITHUB_TOKEN $DB_PASSWORD"#,
    ] {
        run_among_secrets(&with_script("command", script), 3);
    }
}

#[test]
fn a_decision_carries_no_secret() {
    let gives_up =
        json!({ "action": "needs_attention", "message": "$DB_PASSWORD for $GITHUB_REF" });
    let said = run_among_secrets(&with_script("command", &saying(&gives_up)), 1);
    assert_says(&said, &["[key] for refs/heads/release-2027"]);
    let edits = ["$GITHUB_TOKEN", "$DEPLOY_KEY", "$DB_PASSWORD", "$VAULT_SECRET_ID"].map(append);
    let inspection = json!({ "action": "inspect", "find": "$GITHUB_TOKEN" });
    for decision in edits.into_iter().chain([inspection]) {
        let said = run_among_secrets(&with_script("command", &saying(&decision)), 3);
        assert_says(&said, &["decision was refused", "secret from the environment"]);
        assert!(!said.contains("not a decision"), "{said}");
    }
}

#[test]
fn a_bot_can_take_a_secret_out_of_a_document() {
    let edit = json!({ "op": "replace_text", "find": "$GITHUB_TOKEN", "with": "Done" });
    let decision = json!({ "action": "edit", "edits": [edit], "done": true });
    let project = with_script("command", &saying(&decision));
    project.write("doc.md", format!("Use {TOKEN}.\n"));
    all_said(project.command("run").envs(ENVIRONMENT).output().unwrap(), 0);
    assert_eq!(project.read("out.md"), "Use Done.\n");
}

#[test]
fn what_a_bots_own_command_sets_is_hidden_too() {
    let mut bot = shell_bot("bot", "echo $SERVICE_TOKEN $1 $MODE >&2; exit 1");
    let words = bot["command"].as_array_mut().unwrap();
    words.splice(..0, ["env", "SERVICE_TOKEN=abcdefgh", "MODE=thorough"].map(Value::from));
    words.extend(["--api-key", "ijklmnop"].map(Value::from));
    assert_says(&with_bot(bot).run("run", 3).stdout, &["[key] [key] thorough"]);
}
