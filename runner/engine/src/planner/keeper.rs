//! Ends the planners' processes if this process is killed, and so cannot end them itself.
//!
//! One shell serves all calls, so a call costs two short writes to a pipe. The kernel closes that
//! pipe when this process dies. Linux's parent-death signal would need unsafe code, reach no
//! grandchild, and leave out macOS.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use docmuster_document::sync::locked;
use rustix::process::Pid;

static KEEPER: Mutex<Keeper> = Mutex::new(Keeper { shell: None, groups: Vec::new() });

struct Keeper {
    /// None before the first call, and on a system that has no shell, where planners still run.
    shell: Option<Child>,
    groups: Vec<Pid>,
}

/// Starts the shell if need be. Calling this first keeps short the time for which a new group is
/// not yet watched.
pub(super) fn prepare() {
    let mut keeper = locked(&KEEPER);
    if keeper.shell.is_none() {
        keeper.start_shell();
    }
}

pub(super) fn watch(group: Pid) {
    let mut keeper = locked(&KEEPER);
    keeper.groups.push(group);
    keeper.tell('+', group);
}

/// For a group that has ended, whose id may be given to another.
pub(super) fn forget(group: Pid) {
    let mut keeper = locked(&KEEPER);
    keeper.groups.retain(|&watched| watched != group);
    keeper.tell('-', group);
}

impl Keeper {
    fn tell(&mut self, change: char, group: Pid) {
        let Some(shell) = &mut self.shell else { return };
        if send(shell, change, group).is_err() {
            // Somebody has killed it.
            let _ = shell.wait();
            self.start_shell();
        }
    }

    fn start_shell(&mut self) {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", include_str!("keeper.sh"), "docmuster-keeper"]);
        command.env_clear().env("PATH", "/bin:/usr/bin").current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, it survives a signal to all of ours.
        self.shell = command.process_group(0).spawn().ok();
        let Some(shell) = &mut self.shell else { return };
        for &group in &self.groups {
            // A failure shows again with the next change.
            let _ = send(shell, '+', group);
        }
    }
}

/// In one write, so that a kill cannot leave half a line.
fn send(shell: &mut Child, change: char, group: Pid) -> io::Result<()> {
    let line = format!("{change} {}\n", group.as_raw_nonzero());
    shell.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(line.as_bytes())
}
