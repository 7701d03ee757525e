//! What the media routes share: their way of failing, and of working without holding up the server's thread.

use std::{fmt::Display, sync::Arc};

use axum::http::StatusCode;
use tokio::{sync::Semaphore, task::spawn_blocking};

/// A status, and the reason in words for the user.
pub type Refusal = (StatusCode, String);

/// For `map_err`. The reason includes the error's causes.
pub fn with_status<E: Display>(status: StatusCode) -> impl Fn(E) -> Refusal {
    move |error| (status, format!("{error:#}"))
}

/// Runs `work` on a thread that may block.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    spawn_blocking(work).await.map_err(with_status(StatusCode::INTERNAL_SERVER_ERROR))?
}

/// Tells a job whether its client still waits for it.
pub type IsWanted<'a> = &'a dyn Fn() -> bool;

/// Runs blocking jobs one at a time. Those that wait take no thread, and are dropped if their client goes away.
#[derive(Clone)]
pub struct Queue(Arc<Semaphore>);

impl Default for Queue {
    fn default() -> Self {
        Self(Semaphore::new(1).into())
    }
}

impl Queue {
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(IsWanted) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = self.0.clone().acquire_owned().await.map_err(with_status(StatusCode::SERVICE_UNAVAILABLE))?;
        let waiter = Arc::new(());
        let waiting = Arc::downgrade(&waiter);
        blocking(move || {
            let _turn = turn;
            work(&|| waiting.strong_count() > 0)
        })
        .await
    }
}
