//! A program on a real terminal, driven through a private tmux server.

use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{Sandbox, eventually, run};

/// Agents take keys that arrive faster than this for a paste.
const KEY_GAP: Duration = Duration::from_millis(400);
/// A key that has had no effect for this long is pressed again.
const DROPPED_AFTER: Duration = Duration::from_secs(4);

pub struct Terminal {
    socket: PathBuf,
}

impl Terminal {
    /// Runs `command` with its own folder and environment, and nothing of the test's.
    pub fn start(sandbox: &Sandbox, command: &Command, (columns, rows): (u16, u16)) -> Self {
        let terminal = Self { socket: sandbox.root.join(format!("tmux{}", fastrand::u32(..))) };
        let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let mut tmux = terminal.client();
        tmux.envs(variables)
            .current_dir(command.get_current_dir().unwrap())
            .args(["-f", "/dev/null", "new-session", "-d"])
            .args(["-x", &columns.to_string(), "-y", &rows.to_string()])
            // With one word tmux would go through a shell, and `env` always makes it two.
            .arg(which::which("env").unwrap())
            .arg(command.get_program())
            .args(command.get_args());
        run(&mut tmux, "").succeeded();
        terminal
    }

    /// Once the agent is idle, types a line and presses Enter.
    pub fn send(&self, line: &str) {
        self.wait_until_idle();
        let before = self.screen();
        self.type_text(line);
        // A busy program would read the line and the key at once, and take them for a paste.
        self.wait_until("the line was typed", |screen| screen != before && holds(screen, line));
        self.press(&["Enter"]);
    }

    pub fn type_text(&self, text: &str) {
        self.tmux(&["send-keys", "-l", "--", text]);
        sleep(KEY_GAP);
    }

    /// Keys by their tmux names, such as `Escape` or `C-x`.
    pub fn press(&self, keys: &[&str]) {
        for key in keys {
            self.tmux(&["send-keys", key]);
            sleep(KEY_GAP);
        }
    }

    /// Moves through a menu with `key` until `selected` shows, and presses Enter. A menu that has
    /// only just been drawn can drop a key.
    #[track_caller]
    pub fn choose(&self, key: &str, selected: &str) {
        let mut pressed: Option<Instant> = None;
        eventually(|| {
            let screen = self.screen();
            if holds(&screen, selected) {
                return Ok(());
            }
            if pressed.is_none_or(|at| at.elapsed() > DROPPED_AFTER) {
                self.press(&[key]);
                pressed = Some(Instant::now());
            }
            Err(format!("{selected:?} was never selected:\n{screen}"))
        });
        self.press(&["Enter"]);
    }

    /// Clicks the lowest place where `label` is drawn.
    #[track_caller]
    pub fn click(&self, label: &str) {
        let (column, row) = self.place_of(label);
        self.type_text(&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"));
    }

    /// Rests the pointer there instead.
    #[track_caller]
    pub fn point_at(&self, label: &str) {
        let (column, row) = self.place_of(label);
        self.type_text(&format!("\x1b[<35;{column};{row}M"));
    }

    #[track_caller]
    fn place_of(&self, label: &str) -> (usize, usize) {
        let screen = self.wait_for(label);
        let places = screen.lines().enumerate().filter_map(|(row, line)| {
            Some((line[..line.find(label)?].chars().count() + 1, row + 1))
        });
        places.last().expect("the label is on one line")
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    /// With the escape sequences for colour and weight.
    pub fn styled_screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-e"])
    }

    /// Whether `text` is on the screen, however it was wrapped.
    pub fn shows(&self, text: &str) -> bool {
        holds(&self.screen(), text)
    }

    /// Returns the screen. What was typed is on it too, so wait for text that only a reply holds.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?} appeared"), |screen| holds(screen, text))
    }

    #[track_caller]
    pub fn wait_until_gone(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?} left"), |screen| !holds(screen, text))
    }

    /// An agent's reply is on the screen a moment before its turn is over.
    #[track_caller]
    pub fn wait_until_idle(&self) {
        self.wait_until_gone("esc to interrupt");
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, is_so: impl Fn(&str) -> bool) -> String {
        eventually(|| match self.screen() {
            screen if is_so(&screen) => Ok(screen),
            screen => Err(format!("timed out before {what}:\n{screen}")),
        })
    }

    /// The program's process id.
    pub fn pid(&self) -> u32 {
        self.tmux(&["display-message", "-p", "#{pane_pid}"]).trim().parse().unwrap()
    }

    /// Presses Ctrl-C until the program exits.
    pub fn quit(self) {
        eventually(|| {
            run(self.client().args(["send-keys", "C-c"]), "");
            match run(self.client().arg("has-session"), "").code {
                Some(0) => Err("the program did not exit".to_owned()),
                _ => Ok(()),
            }
        });
    }

    #[track_caller]
    fn tmux(&self, arguments: &[&str]) -> String {
        run(self.client().args(arguments), "").succeeded().stdout
    }

    fn client(&self) -> Command {
        let mut tmux = Command::new(which::which("tmux").expect("tmux is installed"));
        tmux.env_clear().arg("-u").arg("-S").arg(&self.socket);
        tmux
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        run(self.client().arg("kill-server"), "");
    }
}

fn holds(screen: &str, text: &str) -> bool {
    let unspaced = |text: &str| text.split_whitespace().collect::<String>();
    unspaced(screen).contains(&unspaced(text))
}
