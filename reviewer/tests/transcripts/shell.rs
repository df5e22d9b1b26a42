use serde_json::json;
use syk_reviewer::transcript::seems_to_write;

use crate::support::Claude;

fn suspected(transcript: Claude) -> Option<String> {
    transcript.only_turn().suspected.pop().map(|edit| edit.paths.join(" "))
}

fn called(command: &str) -> Claude {
    Claude::default().user("go").call("c", "Bash", json!({"command": command}))
}

#[test]
fn commands_that_write_name_their_files_where_they_can() {
    for (command, paths) in [
        ("sed -i 's/a/b/' a.py b.py", "/app/a.py /app/b.py"),
        ("sed -i '' -e 's/a/b/' -e 's/c/d/' a.py", "/app/a.py"),
        ("sudo sed -E --in-place=.bak \\\n 's/>/;/' ./a.py 2>&1", "/app/a.py"),
        ("LC_ALL=C perl -0pi -e 's/a/b/' a.py", "/app/a.py"),
        ("gawk -i inplace '{print}' a.py", "/app/a.py"),
        (
            "cat > a.py <<'EOF'\nif a > b: print('it\\'s')\nEOF\necho x >>b.py",
            "/app/a.py /app/b.py",
        ),
        ("cat <<-EOF | tee -a 'my file.py' >/dev/null\n\tx\n\tEOF", "/app/my file.py"),
        ("cd src/deep && printf x > ../Makefile", "/app/src/Makefile"),
        ("F=src/a.py; sed -i s/a/b/ \"$F\"", "/app/src/a.py"),
        ("sed s/a/b/ a.py > /tmp/t && mv /tmp/t a.py", "/app/a.py /tmp/t"),
        ("rm a.py Makefile", "/app/Makefile /app/a.py"),
        ("git rm old.py", "/app/old.py"),
        ("bash -lc 'echo x > a.py'", "/app/a.py"),
        (
            "python3 - <<'E'\np = 'a.py'\ns = open(p).read().replace('os.path', 'x')\nopen(p, 'w').write(s)\nE",
            "/app/a.py",
        ),
        (
            "cat > /tmp/fix.py <<E\nPath('a.py').write_text(s)\nE\npython /tmp/fix.py",
            "/app/a.py /tmp/fix.py",
        ),
        ("node -e \"fs.writeFileSync('a.js', s)\"", "/app/a.js"),
        ("git apply <<E\n--- a/a.py\n+++ b/a.py\nE", "/app/a.py"),
        ("cat <<'E' | python3 -\nopen('a.py', 'w')\nE", "/app/a.py"),
        ("uv run --with libcst python -c \"open('a.py', 'w')\"", "/app/a.py"),
        (
            "python3 <<E\nfor p in ['src/a.py']: Path(p).write_text(s)\nopen('a.md', 'w')\nE",
            "/app/a.md /app/src/a.py",
        ),
        ("cat > /tmp/f.sh <<E\nsed -i s/a/b/ a.py\nE\nbash /tmp/f.sh", "/app/a.py /tmp/f.sh"),
        ("(cd tests && pytest); sed -i s/a/b/ a.py", "/app/a.py"),
        ("cd tests; cd -; pushd docs; popd; sed -i s/a/b/ a.py", "/app/a.py"),
        ("mv a.py pkg/ && git -C . rm -r old", "/app/old/* /app/pkg/*"),
        ("pwsh.exe -Command 'Set-Content a.cs x'", "/app/a.cs"),
        ("for template in *.py; do sed -i s/a/b/ $template; done", ""),
        ("rg -l a | xargs -I % sed -i s/a/b/ %", "/app/%"),
        ("patch -p1 < fix.diff", ""),
        ("for f in *.py; do sed -i s/a/b/ $f; done", ""),
        ("grep -rl a . | xargs sed -i s/a/b/", ""),
        ("find . -name '*.py' -exec sed -i s/a/b/ {} +", ""),
    ] {
        assert_eq!(
            suspected(called(command).result("c", json!({}))).as_deref(),
            Some(paths),
            "{command}"
        );
    }
}

#[test]
fn commands_that_only_look_like_writing() {
    for command in [
        "sed -n '1,5p' a.py",
        "grep -i '>' a.py 2>/dev/null >&2",
        "echo 'sed -i s/a/b/ a.py' # > a.py",
        "cargo test > test.log 2>&1",
        "make &> build.txt",
        "echo x > $(mktemp); echo y > \"$TMPDIR/y.py\"",
        "[[ a > b ]] && (( 2 > 1 )) && echo $((3 > 2))",
        "git commit -m \"$(cat <<'EOF'\nDon't map a -> b.py (\"yet\")\nEOF\n)\"",
        "python3 -c \"print(open('a.py').read() > 'w')\"",
        "perl -Mstrict -Ilib -e 'print 1'",
        "git apply --check fix.diff",
        "git checkout main && rm -rf build",
    ] {
        assert!(!seems_to_write(command), "{command}");
    }
}

#[test]
fn a_failure_cancels_only_the_last_command() {
    let failed = |command| suspected(called(command).failure("c", "Exit code 1\nfailed"));
    assert_eq!(failed("cd src && sed -i s/a/b/ a.py"), None);
    assert_eq!(failed("sed -i s/a/b/ a.py && pytest").as_deref(), Some("/app/a.py"));
}

#[test]
fn deep_nesting_is_harmless() {
    assert!(!seems_to_write(&"echo \"$(".repeat(100_000)));
    assert!(!seems_to_write(&"bash <<E\n".repeat(10_000)));
}
