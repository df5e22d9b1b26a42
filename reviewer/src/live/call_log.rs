//! Claude Code's log of its mods' model calls. It alone says why a reply stopped: the call's
//! result looks the same whether the reply was whole, cut off or refused.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

/// The host writes the log about a tenth of a second after the reply.
const LAG: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
const OUR_MOD: &str = "syk";

/// What the log gains from now on.
pub struct CallLog<'a> {
    file: &'a Path,
    start: u64,
}

impl<'a> CallLog<'a> {
    pub fn from_end(file: &'a Path) -> Self {
        Self { file, start: file.metadata().map_or(0, |it| it.len()) }
    }

    /// Of the call that was just answered. `None` if the host does not log it in time.
    pub async fn stop_reason(&self) -> Option<String> {
        let logged = async {
            loop {
                match self.appended().ok().and_then(|rows| last_stop_reason(&rows)) {
                    Some(reason) => return reason,
                    None => tokio::time::sleep(POLL).await,
                }
            }
        };
        tokio::time::timeout(LAG, logged).await.ok()
    }

    fn appended(&self) -> io::Result<Vec<u8>> {
        let (mut file, mut rows) = (File::open(self.file)?, Vec::new());
        file.seek(SeekFrom::Start(self.start))?;
        file.read_to_end(&mut rows)?;
        Ok(rows)
    }
}

fn last_stop_reason(rows: &[u8]) -> Option<String> {
    rows.rsplit(|&byte| byte == b'\n').find_map(|row| {
        let call = serde_json::from_slice::<Value>(row).ok()?.get_mut("attachment")?.take();
        let is_our_reply = call["plugin"] == OUR_MOD && call["came"]["isAnswered"] == true;
        call["came"]["stop_reason"].as_str().filter(|_| is_our_reply).map(str::to_owned)
    })
}
