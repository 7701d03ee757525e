//! Sees to it that no child process outlives the program, however that ends.

pub use system::{end_children, spawn};

/// Children join the process group of a shell that waits for our end of its pipe to close. That also keeps the
/// terminal's Ctrl+C from them, so that an encoder is not ended before it has the last frames.
#[cfg(unix)]
mod system {
    use std::{
        io::{self, Write},
        os::unix::process::CommandExt,
        process::{Child, Command, Stdio},
    };

    use parking_lot::Mutex;

    /// After a crash, encoders get a moment to close their files.
    const SCRIPT: &str = "trap '' TERM; read -r _ || { kill -TERM 0; sleep 0.7; }; kill -KILL 0";

    enum Keeper {
        Unneeded,
        Waiting(Child),
        Ended,
    }

    static KEEPER: Mutex<Keeper> = Mutex::new(Keeper::Unneeded);

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        let mut keeper = KEEPER.lock();
        if let Keeper::Unneeded = *keeper {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            *keeper = Keeper::Waiting(shell.process_group(0).spawn()?);
        }
        let Keeper::Waiting(shell) = &*keeper else { return Err(io::Error::other("the program is ending")) };
        command.process_group(shell.id().cast_signed()).spawn()
    }

    pub fn end_children() {
        let keeper = std::mem::replace(&mut *KEEPER.lock(), Keeper::Ended);
        if let Keeper::Waiting(mut shell) = keeper {
            drop(shell.stdin.as_ref().map(|mut pipe| writeln!(pipe)));
            drop(shell.wait());
        }
    }
}

/// The program joins a job, which the system ends when the program's handle to it closes.
#[cfg(windows)]
mod system {
    use std::{
        io,
        os::windows::process::CommandExt,
        process::{Child, Command},
        sync::LazyLock,
    };

    use win32job::{ExtendedLimitInfo, Job, JobError};

    /// Keeps the terminal's Ctrl+C from a child.
    const NEW_PROCESS_GROUP: u32 = 0x200;

    static JOINED: LazyLock<Result<isize, JobError>> = LazyLock::new(|| {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        job.assign_current_process().map(|()| job.into_handle())
    });

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        JOINED.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        command.creation_flags(NEW_PROCESS_GROUP).spawn()
    }

    pub fn end_children() {}
}
