//! Streams an upload into a hidden file in the folder for uploads, which gets its name once it is whole and readable.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use axum::{body::Body, http::StatusCode};
use http_body_util::BodyExt;
use tempfile::TempPath;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, timeout_at},
};

use super::{
    admission::Admitted,
    names,
    refusal::{Refusal, blocking},
    walk::name_of,
};

const MAX_UPLOADS: usize = 4;
const PARTIAL_PREFIX: &str = ".upload-";
/// A partial file that has not grown for this long was left by a crash.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// An upload is given up unless each `MIN_PROGRESS_BYTES` arrive within `STALL_TIMEOUT`.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
const MIN_PROGRESS_BYTES: u64 = 32 << 10;
const WRITE_BYTES: usize = 1 << 20;

/// Limits how many uploads run at once.
pub struct UploadSlots(Semaphore);

impl Default for UploadSlots {
    fn default() -> Self {
        Self(Semaphore::new(MAX_UPLOADS))
    }
}

impl UploadSlots {
    pub fn take(&self) -> Result<SemaphorePermit<'_>, Refusal> {
        let busy =
            |_| (StatusCode::SERVICE_UNAVAILABLE, format!("{MAX_UPLOADS} uploads are running already; try again"));
        self.0.try_acquire().map_err(busy)
    }
}

/// An upload that has no name yet. Dropping it deletes it, and the folder too if that was made for it.
pub struct Partial {
    file: File,
    pub path: TempPath,
    admitted: Admitted,
    _folder: NewFolder,
}

/// Removes a folder when it is dropped, if that is empty.
struct NewFolder(Option<PathBuf>);

impl Drop for NewFolder {
    fn drop(&mut self) {
        drop(self.0.as_ref().map(fs::remove_dir));
    }
}

fn cannot_store(error: io::Error) -> Refusal {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            (StatusCode::INSUFFICIENT_STORAGE, "the show's disk is full".into())
        }
        kind => (StatusCode::INTERNAL_SERVER_ERROR, format!("the show's `media` folder cannot take it ({kind})")),
    }
}

fn remove_abandoned(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if name_of(&entry.path()).starts_with(PARTIAL_PREFIX) && age() > Some(ABANDONED_AFTER) {
            drop(fs::remove_file(entry.path()));
        }
    }
}

impl Partial {
    /// It has the extension that it will keep, since FFmpeg and the importers go by that.
    fn create(admitted: Admitted) -> io::Result<Self> {
        let folder = admitted.path.parent().ok_or(ErrorKind::NotFound)?;
        let new_folder = NewFolder((!folder.exists()).then(|| folder.into()));
        fs::create_dir_all(folder)?;
        remove_abandoned(folder);
        let extension = format!(".{}", admitted.path.extension().unwrap_or_default().display());
        // Unlike a temporary file, it gets the permissions of any new file.
        let made = tempfile::Builder::new()
            .prefix(PARTIAL_PREFIX)
            .suffix(&extension)
            .make_in(folder, |path| File::create_new(path));
        let (file, path) = made?.into_parts();
        Ok(Self { file, path, admitted, _folder: new_folder })
    }

    async fn append(mut self, bytes: Vec<u8>) -> Result<Self, Refusal> {
        blocking(move || {
            self.admitted.check_room(bytes.len() as u64)?;
            self.file.write_all(&bytes).map(|()| self).map_err(cannot_store)
        })
        .await
    }

    /// Reads the whole body, with little of it in memory at a time.
    pub async fn receive(admitted: Admitted, mut body: Body) -> Result<Self, Refusal> {
        let mut partial = blocking(move || Self::create(admitted).map_err(cannot_store)).await?;
        let (mut unwritten, mut received) = (Vec::new(), 0);
        let (mut expected, mut deadline) = (MIN_PROGRESS_BYTES, Instant::now() + STALL_TIMEOUT);
        let stalled = |_| (StatusCode::REQUEST_TIMEOUT, "the upload stalled; check the connection".into());
        while let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(stalled)? {
            let frame = frame.map_err(|_| (StatusCode::BAD_REQUEST, "the upload broke off".into()))?;
            let bytes = frame.into_data().unwrap_or_default();
            received += bytes.len() as u64;
            partial.admitted.check_size(received)?;
            unwritten.extend_from_slice(&bytes);
            if unwritten.len() >= WRITE_BYTES {
                partial = partial.append(std::mem::take(&mut unwritten)).await?;
            }
            if received >= expected {
                (expected, deadline) = (received + MIN_PROGRESS_BYTES, Instant::now() + STALL_TIMEOUT);
            }
        }
        partial.append(unwritten).await
    }

    /// Returns the path that it has got. It blocks on the disk. See [`names::store`] for `may_reuse`.
    pub fn store(self, may_reuse: bool) -> Result<PathBuf, Refusal> {
        self.file.sync_all().map_err(cannot_store)?;
        drop(self.file);
        names::store(self.path, &self.admitted.path, may_reuse).map_err(cannot_store)
    }
}
