//! A scratch folder in which the binary is run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::{Value, json};

pub(crate) struct Project(tempfile::TempDir);

pub(crate) struct Done {
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Writes a manifest. Unless `keys` says otherwise, it has the document `doc` ("Plan.", from
    /// doc.md to out.md), the brief `done`, and the script bots `writer` and `reviewer`. Missions
    /// default to `doc` and `writer`; a null leaves a key out.
    pub(crate) fn manifest(&self, keys: Value) -> &Self {
        if !self.has("doc.md") {
            self.write("doc.md", "Plan.\n");
        }
        let mut manifest = json!({
            "version": 1,
            "profiles": [{ "id": "nuri", "role": "reviewer" }],
            "documents": [{ "id": "doc", "path": "doc.md", "output": "out.md" }],
            "briefs": [{ "id": "done", "requirements": [
                { "id": "once", "kind": "text_occurrences", "text": "Done", "count": 1 },
            ] }],
            "bots": [],
        });
        manifest.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        manifest["bots"].as_array_mut().unwrap().extend([
            json!({ "id": "writer", "planner": "script" }),
            json!({ "id": "reviewer", "profile": "nuri", "planner": "script" }),
        ]);
        for mission in manifest["missions"].as_array_mut().unwrap() {
            let mission = mission.as_object_mut().unwrap();
            for (key, value) in
                [("id", "m"), ("document", "doc"), ("bot", "writer"), ("objective", "Do it.")]
            {
                mission.entry(key).or_insert(value.into());
            }
            mission.retain(|_, value| !value.is_null());
        }
        self.write("docmuster.toml", toml::to_string(&manifest).unwrap())
    }

    pub(crate) fn brief(&self, requirements: Value) -> &Self {
        self.write("brief.json", json!({ "version": 1, "requirements": requirements }).to_string())
    }

    /// `arguments` are split like a shell's words.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(binary());
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// A shell that stops at the first failure, and has the binary on its `PATH`.
    pub(crate) fn shell(&self, script: &str) -> Command {
        let path =
            format!("{}:{}", binary().parent().unwrap().display(), env::var("PATH").unwrap());
        let mut command = self.program(Path::new("sh"));
        command.args(["-ec", script]).env("PATH", path);
        command
    }

    fn program(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env_clear().env("PATH", env::var_os("PATH").unwrap());
        command
    }

    /// Starts a command, and waits until its bot has made the file `waiting`.
    #[track_caller]
    pub(crate) fn paused(&self, arguments: &str) -> Child {
        let child =
            self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually(|| self.has("waiting"));
        fs::remove_file(self.path("waiting")).unwrap();
        child
    }

    /// Lets a paused command go on to its end, and gives all that it printed.
    #[track_caller]
    pub(crate) fn go(&self, child: Child, exit: i32) -> String {
        self.write("go", "");
        all_said(child.wait_with_output().unwrap(), exit)
    }

    /// Kills a command once it has paused, and lets its bot go.
    #[track_caller]
    pub(crate) fn killed(&self, arguments: &str) {
        let mut child = self.paused(arguments);
        child.kill().unwrap();
        child.wait().unwrap();
        self.write("go", "");
    }

    /// Every file outside the state directory.
    pub(crate) fn files(&self) -> BTreeMap<String, String> {
        let paths = crate::examples::files_in(self.0.path()).into_iter();
        let names = paths
            .map(|path| path.strip_prefix(self.0.path()).unwrap().to_string_lossy().into_owned());
        let read = |name: String| {
            (name.clone(), fs::read(self.path(&name)).unwrap().escape_ascii().to_string())
        };
        names.filter(|name| !name.starts_with(".docmuster/")).map(read).collect()
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &str, exit: i32) -> Done {
        let mut command = assert_cmd::Command::from_std(self.command(arguments));
        let output =
            command.timeout(Duration::from_secs(100)).assert().code(exit).get_output().clone();
        Done {
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn report(&self, arguments: &str, exit: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json"), exit).stdout).unwrap()
    }

    /// One field of each mission.
    #[track_caller]
    pub(crate) fn column(&self, arguments: &str, exit: i32, field: &str) -> Value {
        each(&self.report(arguments, exit)["missions"], field)
    }
}

fn binary() -> &'static Path {
    assert_cmd::cargo::cargo_bin!("docmuster")
}

/// Both streams of a program that had to exit with this code.
#[track_caller]
pub(crate) fn all_said(output: Output, exit: i32) -> String {
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(exit), "{said}");
    said
}

pub(crate) fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

pub(crate) fn append(markdown: &str) -> Value {
    json!({ "action": "edit", "edits": [{ "op": "append", "markdown": markdown }] })
}

pub(crate) fn swap(find: &str, with: &str) -> Value {
    json!({ "action": "edit", "edits": [{ "op": "replace_text", "find": find, "with": with }] })
}

/// The `documents` of a manifest that edits doc.md in place.
pub(crate) fn in_place() -> Value {
    json!([{ "id": "doc", "path": "doc.md", "in_place": true }])
}

/// A shell bot that appends "One.", and in its second step makes the file `waiting` and waits for
/// `go`. Then it appends "Done.". It counts its calls in `calls`.
pub(crate) fn pausing_bot() -> Value {
    let say = |text: &str, done: bool| {
        let mut decision = append(text);
        decision["done"] = done.into();
        format!("echo '{decision}'")
    };
    let (first, last) = (say("One.", false), say("Done.", true));
    let script = format!(
        "echo >>calls; if grep -q '\"step\":1,'; then {first}; else : >waiting; await go; {last}; fi"
    );
    shell_bot("pauser", &script)
}

/// A bot that runs a shell script, in which `finish` answers and `await FILE` waits for a file.
pub(crate) fn shell_bot(id: &str, script: &str) -> Value {
    let helpers = r#"finish() { echo '{"action":"finish"}'; }; await() { until [ -e "$1" ]; do [ -e docmuster.toml ] || exit 1; sleep 0.02; done; }"#;
    json!({ "id": id, "planner": "command", "command": ["sh", "-c", format!("{helpers}; {script}")], "timeout": "60s" })
}

#[track_caller]
pub(crate) fn assert_says(text: &str, expected: &[&str]) {
    for words in expected {
        assert!(text.contains(words), "{words:?} is not in:\n{text}");
    }
}

#[track_caller]
pub(crate) fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}
