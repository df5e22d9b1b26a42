//! In Codex one plugin holds every mod, as arguments to `syk hook codex` and `syk mcp`. Codex runs
//! its own copy of the bundle.

use std::fs;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use syk_reviewer::Home;
use syk_reviewer::model::Environment;

use super::bundle::Bundle;
use super::host::{Host, MAIN_PLUGIN, MARKETPLACE, Obstacle, Plugins};
use super::program::Program;
use super::{Mod, Mods};

const SERVERS: &str = "syk/.mcp.json";
const HOOKS: &str = "syk/hooks/hooks.json";

pub struct Codex {
    pub program: Program,
    pub home: Home,
    pub binary: String,
}

/// What we need of Codex's `config.toml`. Its `plugin list` fails when a marketplace's folder is
/// gone, which is when `syk install` is needed most.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    marketplaces: toml::Table,
    plugins: toml::Table,
    features: toml::Table,
    hooks: HookSettings,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HookSettings {
    /// The user's answers to the trust prompt, under keys that start with the plugin's id.
    state: toml::Table,
}

impl Codex {
    fn bundle(&self, mods: &Mods) -> Result<Bundle> {
        let hook = [&[self.binary.as_str(), "hook", "codex"], mods.names().as_slice()].concat();
        let hook = json!(shlex::try_join(hook)?);
        Bundle::new(&self.home, Host::Codex)
            .editing(SERVERS, |file| {
                let server = &mut file["mcpServers"]["syk"];
                server["command"] = json!(self.binary);
                server["args"] = json!([&["mcp"], mods.names().as_slice()].concat());
            })?
            .editing(HOOKS, |file| {
                for event in file["hooks"].as_object_mut().into_iter().flat_map(Map::values_mut) {
                    event[0]["hooks"][0]["command"] = hook.clone();
                }
            })
    }

    fn set(&self, mods: &Mods) -> Result<()> {
        let bundle = self.bundle(mods)?;
        bundle.write()?;
        // Codex refuses to point a marketplace at another folder.
        self.remove_marketplace()?;
        self.program.run(&[
            "plugin".into(),
            "marketplace".into(),
            "add".into(),
            bundle.folder(),
        ])?;
        self.program.run(&["plugin", "add", MAIN_PLUGIN]).map(drop)
    }

    fn remove_marketplace(&self) -> Result<()> {
        if settings().marketplaces.contains_key(MARKETPLACE) {
            self.program.run(&["plugin", "marketplace", "remove", MARKETPLACE])?;
        }
        Ok(())
    }

    fn written_mods(&self) -> Option<Mods> {
        let file = Bundle::new(&self.home, Host::Codex).folder().join(SERVERS);
        let servers: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let arguments = servers["mcpServers"]["syk"]["args"].as_array()?;
        Some(arguments.iter().filter_map(|argument| argument.as_str()?.parse().ok()).collect())
    }
}

impl Plugins for Codex {
    fn program(&self) -> &Program {
        &self.program
    }

    fn installed(&self) -> Result<Mods> {
        Ok(match settings().plugins.contains_key(MAIN_PLUGIN) {
            // With the bundle gone, nothing says that any was left out.
            true => self.written_mods().unwrap_or_else(Mods::all),
            false => Mods::default(),
        })
    }

    fn add(&self, mods: &Mods) -> Result<()> {
        self.set(&self.installed()?.with(mods))
    }

    fn remove(&self, mods: &Mods) -> Result<()> {
        self.set(&self.installed()?.without(mods))
    }

    fn remove_all(&self) -> Result<()> {
        self.program.run(&["plugin", "remove", MAIN_PLUGIN])?;
        self.remove_marketplace()?;
        Bundle::new(&self.home, Host::Codex).delete()
    }

    fn next_steps(&self, mods: &Mods) -> Vec<String> {
        let delay = "Codex cannot show a note while it is idle, so a note appears under your next \
                     prompt. To see it at once, run `syk watch` in a second pane.";
        Vec::from_iter(mods.has(Mod::ShouldntYouKnow).then(|| delay.to_owned()))
    }

    fn obstacles(&self) -> Result<Vec<Obstacle>> {
        let (settings, mods) = (settings(), self.installed()?);
        let is_off =
            |switch: Option<&toml::Value>| switch.and_then(|it| it.as_bool()) == Some(false);
        let mut obstacles = Vec::new();
        if !self.bundle(&mods)?.is_current() {
            obstacles.push(Host::Codex.reinstall(&mods, "The plugin is not that of this syk."));
        }
        if is_off(settings.plugins.get(MAIN_PLUGIN).and_then(|plugin| plugin.get("enabled"))) {
            obstacles.push(Host::Codex.reinstall(&mods, "The plugin is disabled."));
        }
        if is_off(settings.features.get("hooks")) {
            obstacles.push(Obstacle {
                problem: "Hooks are switched off.".to_owned(),
                fix: "Run `codex features enable hooks`, or use `syk watch`.".to_owned(),
            });
        }
        if !settings.hooks.state.keys().any(|hook| hook.starts_with(MAIN_PLUGIN)) {
            obstacles.push(Obstacle {
                problem: "Codex will not run syk's hooks until you trust them.".to_owned(),
                fix: "Start it and accept them at \"Hooks need review\".".to_owned(),
            });
        }
        Ok(obstacles)
    }
}

/// Empty where there are none to read. Codex's own commands report a broken file.
fn settings() -> Settings {
    let folder = Environment::Inherited.codex_home();
    let text = folder.and_then(|folder| fs::read_to_string(folder.join("config.toml")).ok());
    text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}
