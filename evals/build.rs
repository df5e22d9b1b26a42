fn main() {
    // `include_dir!` does not tell Cargo about added or changed files.
    println!("cargo::rerun-if-changed=cases");
}
