//! The names that each language and tool gives to files that are not source.

use super::Role;
use crate::text::listed;

const LOCK_FILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum \
    packages.lock.json package.resolved cartfile.resolved .terraform.lock.hcl pylock.toml \
    conda-lock.yml cabal.project.freeze";
const AGENT_FILES: &str = "claude.md claude.local.md agents.md agents.override.md gemini.md \
    memory.md copilot-instructions.md .cursorrules .windsurfrules .clinerules .claude.json";
const DOC_NAMES: &str = "readme license licence copying notice authors contributors changelog \
    changes history news todo contributing codeowners";
const DOC_EXTENSIONS: &str = "md mdx mdc markdown rst adoc asciidoc org rdoc pod tex txt pdf docx";
const ASSET_EXTENSIONS: &str =
    "png jpg jpeg gif webp avif ico icns svg bmp woff woff2 ttf otf eot mp3 mp4 wav ogg webm zip";
const SCRATCH_EXTENSIONS: &str = "tmp temp bak orig rej swp log pid db sqlite sqlite3";
const SCRIPT_EXTENSIONS: &str = "py sh bash js mjs cjs ts tsx rb go rs ps1";
const JS_EXTENSIONS: &str = "js jsx mjs cjs ts tsx mts cts vue svelte coffee";
const JVM_EXTENSIONS: &str = "java kt scala groovy";
const GENERATED_ENDINGS: &str = ".min.js .min.css .min.mjs .js.map .css.map .ts.map .bundle.js \
    .pb.go .pb.gw.go .pb.cc .pb.h .pb.swift .pb.dart _pb2.py _pb2.pyi _pb2_grpc.py _pb.js _pb.ts \
    _pb.d.ts _pb.rb _gen.go .g.dart .freezed.dart .gr.dart .mocks.dart .g.cs .designer.cs .pyc .class .o .so .dll \
    .tsbuildinfo .pbxproj next-env.d.ts";

const SOURCE_ROOTS: &str = "src source Sources include lib app pkg internal cmd pages components \
    routes handlers controllers models views";
const PACKAGE_HOLDERS: &str = "packages apps crates services modules libs plugins tools";
const OUTPUT_EXTENSIONS: &str = "js mjs cjs css html map json xml yaml yml csv sql";

/// How far a name such as `build`, `vendor` or `docs` can be taken at its word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    /// Directly in the project, it means what it says.
    Top,
    /// Deeper, it may be a module, as a Python package is.
    Nested,
    /// Below `src` and its like, or as the name of a package, it is a module like any other.
    Module,
}

impl Level {
    /// The level of whatever lies directly in these folders.
    pub fn within(folders: &[&str]) -> Self {
        match folders.last() {
            None => Self::Top,
            Some(parent) if listed(PACKAGE_HOLDERS, parent) => Self::Module,
            _ if folders.iter().any(|folder| listed(SOURCE_ROOTS, folder)) => Self::Module,
            Some(_) => Self::Nested,
        }
    }
}

pub(super) fn folder_role(folder: &str, level: Level, file: &FileName) -> Option<Role> {
    let holds_output = level == Level::Top
        || listed(OUTPUT_EXTENSIONS, file.extension)
        || file.name.ends_with(".d.ts");
    Some(match folder.to_ascii_lowercase().as_str() {
        "node_modules" | "bower_components" | "third_party" | "third-party" | "thirdparty"
        | "3rdparty" | "vendored" | "_vendor" | "site-packages" | ".venv" | "venv" | ".yarn" => {
            Role::Vendored
        }
        "generated" | "__generated__" | "_generated" | "__pycache__" | ".next" | ".nuxt"
        | ".svelte-kit" | ".dart_tool" | ".gradle" | ".terraform" | "_build" | ".build"
        | ".turbo" | ".angular" | ".tox" | ".pytest_cache" => Role::Generated,
        "test" | "tests" | "__tests__" | "__test__" | "__snapshots__" | "__mocks__"
        | "__fixtures__" | "testdata" | "test_data" | "test-data" | "e2e" | "cypress"
        | "androidtest" | "integration_test" | "test_driver" | "testfixtures" | "unittests"
        | "test-utils" | "test_utils" | "testutil" | "step_definitions" => Role::Test,
        name if has_suffix(name, ".tests .test") || folder.ends_with("Tests") => Role::Test,
        // Gradle's source sets.
        _ if folder.ends_with("Test") && file.is_jvm() => Role::Test,
        // Hooks and skills there are programs, and deserve a review as any other.
        ".claude" | ".codex" | ".gemini" | ".cursor" | ".opencode" | ".windsurf" | ".agents"
        | ".serena" | ".kiro" | ".specstory"
            if !listed(SCRIPT_EXTENSIONS, file.extension) =>
        {
            Role::AgentNotes
        }
        ".git" | ".tmp" | ".scratch" | ".cache" => Role::Scratch,
        _ if level == Level::Module => return None,
        _ if listed("Pods Carthage", folder) => Role::Vendored,
        "vendor" if level == Level::Top || file.extension != "py" => Role::Vendored,
        "dist" | "build" | "target" | "out" | "coverage" if holds_output => Role::Generated,
        "obj" if holds_output || file.extension == "cs" => Role::Generated,
        "gen" | "htmlcov" => Role::Generated,
        name if name.starts_with("cmake-build-") || name.ends_with(".egg-info") => Role::Generated,
        name if has_suffix(name, "_tests -tests") => Role::Test,
        "spec" | "specs" if !listed("yaml yml json proto md go rs", file.extension) => Role::Test,
        "fixtures" if holds_output => Role::Test,
        "benches" => Role::Test,
        "t" if file.extension == "t" => Role::Test,
        "docs" | "doc" | "documentation" => Role::Docs,
        "temp" if holds_output => Role::Scratch,
        "tmp" | "scratch" | "scratchpad" => Role::Scratch,
        _ => return None,
    })
}

pub(super) struct FileName<'a> {
    /// In lowercase, as are `stem` and `extension`.
    name: &'a str,
    stem: &'a str,
    extension: &'a str,
    /// The stem in its own case, which tells `SyncTest` from `Latest`.
    spelled: &'a str,
}

impl<'a> FileName<'a> {
    pub fn new(spelled: &'a str, lowercase: &'a str) -> Self {
        let (stem, extension) = lowercase.rsplit_once('.').unwrap_or((lowercase, ""));
        Self { name: lowercase, stem, extension, spelled: &spelled[..stem.len()] }
    }

    pub fn role(&self, level: Level) -> Role {
        if listed("lock lockb lockfile", self.extension) || listed(LOCK_FILES, self.name) {
            Role::Lock
        } else if listed(AGENT_FILES, self.name) {
            Role::AgentNotes
        } else if self.is_test() {
            Role::Test
        } else if self.is_generated() {
            Role::Generated
        } else if self.is_doc() {
            Role::Docs
        } else if listed(ASSET_EXTENSIONS, self.extension) {
            Role::Asset
        } else if listed(SCRATCH_EXTENSIONS, self.extension) || self.is_scratch(level) {
            Role::Scratch
        } else {
            Role::Source
        }
    }

    /// Maven, Gradle, Rails and Laravel keep tests apart, so `LabTest` there is the product's.
    pub fn is_kept_from_tests(&self, folders: &[&str]) -> bool {
        self.is_jvm() && folders.windows(2).any(|pair| pair == ["src", "main"])
            || listed("rb php", self.extension) && folders.first() == Some(&"app")
    }

    fn is_jvm(&self) -> bool {
        listed(JVM_EXTENSIONS, self.extension)
    }

    fn is_test(&self) -> bool {
        let Self { stem, spelled, .. } = *self;
        let suffixed = has_suffix(stem, "_test _tests _unittest .test");
        match self.extension {
            "snap" | "golden" | "feature" | "bats" => true,
            "py" => suffixed || stem.starts_with("test_") || listed("conftest tests test", stem),
            "rs" => suffixed || listed("tests test", stem),
            "go" | "dart" | "exs" | "clj" | "cljs" | "zig" | "ml" | "h" | "sql" => suffixed,
            "hcl" => stem.ends_with(".tftest"),
            "erl" => suffixed || spelled.ends_with("_SUITE"),
            "rb" | "lua" | "cr" => {
                suffixed || stem.ends_with("_spec") || has_prefix(stem, "test_ spec_helper")
            }
            "c" | "cc" | "cpp" | "cxx" | "sh" | "r" | "jl" => {
                suffixed || has_prefix(stem, "test_ test-") || spelled.ends_with("Test")
            }
            "cs" | "fs" | "vb" | "swift" | "m" | "php" | "ps1" => has_suffix(spelled, "Test Tests"),
            "hs" => spelled.ends_with("Spec"),
            "sol" => stem.ends_with(".t"),
            "java" => has_suffix(spelled, "Test Tests TestCase IT"),
            _ if self.is_jvm() => has_suffix(spelled, "Test Tests Spec Suite"),
            extension if listed(JS_EXTENSIONS, extension) => {
                let marks = "test tests spec cy e2e e2e-spec test-d";
                suffixed
                    || stem.split('.').skip(1).any(|part| listed(marks, part))
                    || listed("test setuptests jest.setup vitest.setup", stem)
            }
            _ => false,
        }
    }

    fn is_generated(&self) -> bool {
        has_suffix(self.name, GENERATED_ENDINGS)
            || has_suffix(self.stem, ".generated _generated -generated .gen")
            || self.stem.starts_with("zz_generated")
    }

    fn is_doc(&self) -> bool {
        match self.extension {
            "" => listed(DOC_NAMES, self.stem) || has_prefix(self.stem, "license- licence-"),
            "txt" if has_prefix(self.stem, "cmakelists constraints") => false,
            "txt" if self.stem.contains("requirements") => false,
            extension => listed(DOC_EXTENSIONS, extension),
        }
    }

    fn is_scratch(&self, level: Level) -> bool {
        let is_named_so =
            listed("scratch tmp temp", self.stem) || has_prefix(self.stem, "scratch_ tmp_ tmp-");
        level == Level::Top && is_named_so
    }
}

fn has_prefix(name: &str, prefixes: &str) -> bool {
    prefixes.split(' ').any(|prefix| name.starts_with(prefix))
}

fn has_suffix(name: &str, suffixes: &str) -> bool {
    suffixes.split(' ').any(|suffix| name.ends_with(suffix))
}
