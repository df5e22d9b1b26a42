//! An agent's own command line.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use super::host::Host;

pub struct Program {
    host: Host,
    path: PathBuf,
}

impl Program {
    pub fn find(host: Host) -> Result<Self> {
        let name = host.program_name();
        let path = which::which(name).ok().with_context(|| {
            format!("cannot find `{name}` on PATH; install {host}, or add its folder to PATH")
        })?;
        Ok(Self { host, path })
    }

    /// Fails if syk cannot work in this version.
    pub fn supported_version(&self) -> Result<String> {
        let (host, said) = (self.host, self.run(&["--version"])?);
        let version = version_in(&said)
            .with_context(|| format!("{host} gave no version number, but {:?}", said.trim()))?;
        let dotted = |version: [u32; 3]| version.map(|part| part.to_string()).join(".");
        ensure!(
            version >= host.oldest_version(),
            "{host} {} is too old: syk needs {} or later; upgrade it, or use `syk watch`",
            dotted(version),
            dotted(host.oldest_version()),
        );
        Ok(dotted(version))
    }

    /// Returns standard output.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        let output = Command::new(&self.path).args(arguments).stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot run {}", self.path.display()))?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        ensure!(
            output.status.success(),
            "`{}` failed: {}",
            self.spell(arguments),
            format!("{stdout}\n{stderr}").trim()
        );
        Ok(stdout.into_owned())
    }

    pub fn json<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<T> {
        let arguments = [arguments, &["--json"]].concat();
        serde_json::from_str(&self.run(&arguments)?)
            .with_context(|| format!("cannot read what `{}` printed", self.spell(&arguments)))
    }

    fn spell(&self, arguments: &[impl AsRef<OsStr>]) -> String {
        let words: Vec<_> = arguments.iter().map(|word| word.as_ref().to_string_lossy()).collect();
        format!("{} {}", self.host.program_name(), words.join(" "))
    }
}

fn version_in(text: &str) -> Option<[u32; 3]> {
    text.split([' ', '-', '+', '\r', '\n']).find_map(|word| {
        let parts: Option<Vec<u32>> = word.split('.').map(|part| part.parse().ok()).collect();
        parts?.try_into().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::version_in;

    #[test]
    fn finds_the_version_in_each_agents_wording() {
        assert_eq!(version_in("2.1.358 (Claude Code)\n"), Some([2, 1, 358]));
        assert_eq!(version_in("codex-cli 0.178.0-alpha.3\n"), Some([0, 178, 0]));
        assert_eq!(version_in("usage: claude 1.x"), None);
    }
}
