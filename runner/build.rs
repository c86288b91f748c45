//! Sets how the binary is linked, and bundles the browser workspace for the feature `editor`. Without
//! that, nothing here needs Node.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 6] =
    ["src", "index.html", "package.json", "package-lock.json", "tsconfig.json", "vite.config.ts"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if reads_packed_relocations() {
        // The plain table is 800 kB, which every start would read.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    if env::var_os("CARGO_FEATURE_EDITOR").is_none() {
        return;
    }
    SOURCES.iter().for_each(|name| println!("cargo::rerun-if-changed=web/{name}"));
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("web");
    if let Err(error) = bundle(&folder) {
        let needs = "npm and Node 20.19+ or 22.12+";
        println!("cargo::error=cannot build the editor, which needs {needs}: {error}");
    }
}

/// glibc does from 2.36 on. Another machine's cannot be asked.
fn reads_packed_relocations() -> bool {
    let minor_version = || {
        let said = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
        String::from_utf8(said).ok()?.trim().strip_prefix("glibc 2.")?.parse::<u32>().ok()
    };
    env::var_os("HOST") == env::var_os("TARGET") && minor_version() >= Some(36)
}

/// Works on a copy, since a build may write only to its own folder.
fn bundle(folder: &Path) -> io::Result<()> {
    let _ = fs::remove_dir_all(folder.join("src"));
    fs::create_dir_all(folder)?;
    SOURCES.iter().try_for_each(|name| copy(&Path::new("web").join(name), &folder.join(name)))?;
    let (wanted, installed) =
        (fs::read(folder.join("package-lock.json"))?, folder.join("installed.json"));
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        npm(folder, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, wanted)?;
    }
    npm(folder, &["run", "build"])
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?
        .try_for_each(|entry| entry.and_then(|it| copy(&it.path(), &to.join(it.file_name()))))
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let status =
        Command::new("npm").args(arguments).current_dir(folder).stdout(io::stderr()).status()?;
    let failed = || io::Error::other(format!("`npm {}` failed", arguments.join(" ")));
    status.success().then_some(()).ok_or_else(failed)
}
