//! Paths as transcripts spell them. They come from any platform, so `std::path` cannot read them.

/// A path with its separators, `.` and `..` resolved.
#[derive(Debug)]
pub(crate) struct Parts<'a> {
    /// Starts at `/`. A Windows drive is the first of the names instead.
    rooted: bool,
    pub names: Vec<&'a str>,
}

/// Where a path lies.
pub(crate) enum Place<'a> {
    /// Holds the names below the project.
    Inside(Vec<&'a str>),
    /// Holds the whole path, and how many leading names it has in common with the project.
    Outside { path: Parts<'a>, shared: usize },
}

impl<'a> Parts<'a> {
    fn of(path: &'a str) -> Self {
        let path = path.trim_prefix(r"\\?\");
        let mut parts = Self { rooted: path.starts_with(['/', '\\']), names: Vec::new() };
        parts.descend(path);
        // macOS reports /tmp and /var under either of two names.
        if parts.rooted && matches!(parts.names[..], ["private", "tmp" | "var", ..]) {
            parts.names.remove(0);
        }
        parts
    }

    fn descend(&mut self, path: &'a str) {
        for name in path.split(['/', '\\']) {
            match name {
                "" | "." => {}
                ".." if self.names.last().is_some_and(|last| *last != "..") => {
                    self.names.pop();
                }
                _ => self.names.push(name),
            }
        }
    }

    fn has_drive(&self) -> bool {
        self.names.first().is_some_and(|first| matches!(first.as_bytes(), [_, b':']))
    }

    /// True of a path that does not depend on the working folder, even if only a shell can say
    /// where it leads.
    fn is_anchored(&self) -> bool {
        let expands = |first: &&str| *first == "~" || first.starts_with('$');
        self.rooted || self.has_drive() || self.names.first().is_some_and(expands)
    }
}

impl<'a> Place<'a> {
    pub fn of(spelled: &'a str, project: Option<&'a str>) -> Self {
        let mut path = Parts::of(spelled);
        let Some(project) = project else {
            return if path.is_anchored() {
                Self::Outside { path, shared: 0 }
            } else {
                Self::Inside(path.names)
            };
        };
        if !path.is_anchored() {
            path = Parts::of(project);
            path.descend(spelled);
        }
        let project = Parts::of(project);
        let ignore_case = project.has_drive();
        let same = |(a, b): &(&&str, &&str)| a == b || ignore_case && a.eq_ignore_ascii_case(b);
        let shared = path.names.iter().zip(&project.names).take_while(same).count();
        if shared == project.names.len() && shared < path.names.len() {
            Self::Inside(path.names.split_off(shared))
        } else {
            Self::Outside { path, shared }
        }
    }
}

/// The path with forward slashes, relative to the project if it lies inside it.
pub fn relative_path(path: &str, project: Option<&str>) -> String {
    match Place::of(path, project) {
        Place::Inside(names) => names.join("/"),
        Place::Outside { path, .. } => {
            format!("{}{}", if path.rooted { "/" } else { "" }, path.names.join("/"))
        }
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether a file exists to hold secrets. Such a file is named in a prompt, and never shown.
pub fn is_secret_path(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    match extension {
        "example" | "sample" | "template" | "dist" | "js" | "mjs" | "ts" => false,
        "env" | "envrc" | "pem" | "key" | "p8" | "p12" | "pfx" | "ppk" | "jks" | "keystore"
        | "kdbx" | "tfvars" | "tfstate" | "netrc" | "npmrc" | "pypirc" | "pgpass" | "htpasswd"
        | "git-credentials" | "secret" | "secrets" => true,
        _ if name.starts_with(".env.") || name == ".dev.vars" => true,
        "" | "json" | "yaml" | "yml" | "toml" | "ini" | "properties" | "txt" => {
            const KEYS: [&str; 5] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "kubeconfig"];
            const STORES: [&str; 6] =
                ["secret", "secrets", "credentials", "client_secret", "service-account", "_netrc"];
            KEYS.contains(&stem) || stem.split('.').any(|part| STORES.contains(&part))
        }
        _ => false,
    }
}
