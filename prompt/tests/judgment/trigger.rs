use syk_prompt::{Change, Project, Turn, relative_path, triage};

use crate::support::{edit, shell, turn};

fn verdict(turn: &Turn, project: &Project) -> String {
    triage(turn, project).map_or_else(|skip| skip.to_string(), |()| "review".to_owned())
}

fn changing(folder: &str, paths: &[&str]) -> Turn {
    let edits = paths.iter().map(|path| edit(path, Change::Unrecorded)).collect();
    Turn { project: Some(folder.to_owned()), ..turn("", edits) }
}

#[test]
fn paths_are_judged_by_each_languages_conventions() {
    let table = [
        (
            "review",
            "src/sync.rs src/test_runner.rs api.spec.yaml src/Latest.java src/contest.py attest.go \
             src/main/java/ABTest.java src/build/mod.rs app/models/vendor/plan.rb build.rs \
             src/docs/render.ts CMakeLists.txt requirements-dev.txt Dockerfile package.json \
             src/history.py src/license.rs src/lock.rs .env.example src/secrets.py src/temp.rs \
             .claude/hooks/guard.py .claude/worktrees/fix/src/a.rs specs/openapi.yaml \
             .github/workflows/ci.yml analysis.ipynb src/spec/parser.ts ../sibling/src/a.rs \
             internal/cache/lru.go packages/ui/src/gen/id.ts ab_test/assign.py \
             shop/vendor/models.py shop/build/planner.py packages/build/src/a.ts tools/gen/main.go \
             apps/docs/app/page.tsx pages/docs/index.tsx llvm/Target/X86/a.cpp sensors/temp.rs \
             league/fixtures/views.py src/main/java/shop/test/A.java src/ab_tests/assign.py \
             app/models/lab_test.rb app/Models/LabTest.php spec/parser.go",
        ),
        (
            "only tests changed",
            "tests/a.rs src/sync_test.rs src/tests.rs sync_test.py test_sync.py conftest.py \
             SyncTest.java src/test/java/Util.java sync_spec.rb spec/models/user.rb Tests/A.swift \
             ShopTests/Cart.swift Shop.Tests/Cart.cs a_test.go pkg/testdata/in.json src/a.test.tsx \
             src/a.spec.ts src/__tests__/a.js e2e/login.ts a_test.exs CartTest.php a_unittest.cc \
             lib/a_test.dart src/snapshots/a.snap Vault.t.sol \
             src/iosTest/kotlin/A.kt integration_test/a.dart api/fixtures/users.json",
        ),
        ("only docs changed", "README.md LICENSE docs/conf.py notes.txt src/guide.rst CHANGELOG"),
        ("only lock files changed", "Cargo.lock web/package-lock.json go.sum uv.lock bun.lockb"),
        (
            "only generated files changed",
            "dist/app.js target/debug/x.rs api/v1/a.pb.go a_pb2.py src/__generated__/a.ts \
             app.min.js lib/a.g.dart src/routeTree.gen.ts packages/ui/dist/index.js",
        ),
        ("only vendored files changed", "vendor/a/b.go node_modules/a/test/b.js third_party/z.c"),
        (
            "only scratch files changed",
            "/tmp/try.py tmp/a.py scratch.py src/a.rs.bak ../../../tmp/a",
        ),
        (
            "only the agent's own notes changed",
            "CLAUDE.md AGENTS.md .claude/settings.json /home/ana/.claude/plans/p.md \
             ~/.claude/projects/x/memory/a.md",
        ),
        ("only files of secrets changed", ".env .env.local deploy/server.pem secrets.yaml"),
        ("only assets changed", "logo.svg"),
    ];
    let mut wrong = Vec::new();
    for (expected, paths) in table {
        for path in paths.split(' ') {
            let found = verdict(&changing("/home/ana/shop", &[path]), &Project::default());
            wrong.extend((found != expected).then(|| format!("{path}: {found}")));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn where_the_project_lives_does_not_matter() {
    for (folder, path, expected) in [
        ("/tmp/shop", "/tmp/shop/cart.py", "review"),
        ("/tmp/shop", "/private/tmp/shop/cart.py", "review"),
        ("/tmp/shop", "/tmp/try.py", "only scratch files changed"),
        ("/tmp/shop/web", "/tmp/shop/api/cart.py", "review"),
        ("/srv/tests/shop/", "/srv/tests/shop/cart.py", "review"),
        ("/srv/tests/shop", "/srv/tests/other/cart.py", "review"),
        (r"C:\tests\shop", r"c:\Tests\shop\src\Cart.cs", "review"),
        (r"C:\shop", r"C:\shop\tests\cart.py", "only tests changed"),
        (r"C:\shop", r"C:\Users\a\AppData\Local\Temp\a.py", "only scratch files changed"),
    ] {
        assert_eq!(verdict(&changing(folder, &[path]), &Project::default()), expected, "{path}");
    }
}

#[test]
fn a_project_that_is_not_named_may_lie_in_the_temporary_folder() {
    let reason =
        |path| verdict(&Turn { project: None, ..changing("", &[path]) }, &Project::default());
    assert_eq!(reason("/tmp/shop/cart.py"), "review");
    assert_eq!(reason("/tmp/shop/tests/cart.py"), "only tests changed");
    assert_eq!(reason("/tmp/try.py"), "only scratch files changed");
}

#[test]
fn the_reason_names_all_that_changed() {
    let reason = |paths| verdict(&changing("/p", paths), &Project::default());
    assert_eq!(reason(&[]), "no files changed");
    assert_eq!(reason(&["a.md", "go.sum", "a_test.go"]), "only tests, docs and lock files changed");
    assert_eq!(reason(&["a.md", "a.go"]), "review");
}

#[test]
fn suspected_edits_count() {
    let reason = |paths| {
        let turn = Turn { suspected: vec![shell("sed -i …", paths)], ..turn("", vec![]) };
        verdict(&turn, &Project::default())
    };
    assert_eq!(reason(&[]), "review");
    assert_eq!(reason(&["cart.py"]), "review");
    assert_eq!(reason(&["README.md"]), "only docs changed");
}

#[test]
fn skip_patterns_read_as_in_gitignore() {
    let skip = ["legacy/", "*.sql", "/tools/*.py", "web/**/old"].map(str::to_owned);
    let project = Project::new(&skip, None).unwrap();
    let is_skipped = |path| verdict(&changing("/p", &[path]), &project).contains(".syk.toml");
    for path in ["/p/legacy/a/b.py", "src/legacy/b.py", "db/1.sql", "tools/a.py", "web/a/old/b.js"]
    {
        assert!(is_skipped(path), "{path}");
    }
    for path in ["legacy.py", "tools/deep/a.py", "src/tools/a.py"] {
        assert!(!is_skipped(path), "{path}");
    }
    let error = Project::new(&["a[".to_owned()], None).unwrap_err().to_string();
    assert!(error.contains("`a[`"), "{error}");
}

#[test]
fn relative_paths_use_forward_slashes() {
    assert_eq!(relative_path(r"C:\shop\src\a.rs", Some(r"c:\shop")), "src/a.rs");
    assert_eq!(relative_path("./src/../a.rs", Some("/shop")), "a.rs");
    assert_eq!(relative_path("/shopping/a.rs", Some("/shop")), "/shopping/a.rs");
    assert_eq!(relative_path("src/a.rs", None), "src/a.rs");
}
