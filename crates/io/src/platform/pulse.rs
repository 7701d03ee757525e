//! Lists and records the sources of PulseAudio, or of PipeWire through its PulseAudio service.
//!
//! cpal is not used for this. It lets the server move a stream to the microphone when a card is unplugged, reads 24-bit
//! samples without their sign, and leaves a connection open after each listing.

#[derive(Clone)]
pub struct Source {
    /// The server's id for the source, which stays the same when the device is replugged.
    pub name: String,
    pub description: String,
    pub channels: usize,
    pub rate: u32,
    /// Whether it is a monitor source, which captures what an output plays.
    pub is_monitor: bool,
    pub is_default: bool,
}

#[cfg(target_os = "linux")]
pub use client::{RecordStream, sources};

#[cfg(not(target_os = "linux"))]
pub use unsupported::{RecordStream, sources};

#[cfg(target_os = "linux")]
mod client {
    use std::{
        ffi::CString,
        io::{BufRead, BufReader, ErrorKind, Read},
        os::unix::net::UnixStream,
        time::Duration,
    };

    use anyhow::{Context, Result, bail, ensure};
    use pulseaudio::protocol::{
        self, AuthParams, AuthReply, Command, CommandReply, CreateRecordStreamReply, GetSourceInfo, Prop, Props,
        RecordStreamParams, SampleFormat, SampleSpec, ServerInfo, SetClientNameReply, SourceInfo, SourceInfoList,
        stream::{BufferAttr, StreamFlags},
    };

    use super::Source;

    const SOCKET_TIMEOUT: Duration = Duration::from_secs(2);
    /// The protocol's channel for commands. Any other channel carries samples.
    const CONTROL_CHANNEL: u32 = u32::MAX;

    struct Connection {
        socket: BufReader<UnixStream>,
        version: u16,
    }

    impl Connection {
        fn open() -> Result<Self> {
            let socket = UnixStream::connect(pulseaudio::socket_path_from_env().context("there is no sound server")?)?;
            socket.set_read_timeout(Some(SOCKET_TIMEOUT))?;
            socket.set_write_timeout(Some(SOCKET_TIMEOUT))?;
            let mut connection = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
            let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
            // PipeWire needs no cookie, but refuses one of another length.
            let cookie = cookie.unwrap_or_else(|| vec![0; 256]);
            let auth = AuthParams { version: connection.version, supports_shm: false, supports_memfd: false, cookie };
            connection.version = connection.request::<AuthReply>(Command::Auth(auth))?.version.min(connection.version);
            let mut properties = Props::new();
            properties.set(Prop::ApplicationName, c"Afterimage");
            connection.request::<SetClientNameReply>(Command::SetClientName(properties))?;
            Ok(connection)
        }

        /// Only one request is pending at a time, so all can use sequence number 0.
        fn request<Reply: CommandReply>(&mut self, command: Command) -> Result<Reply> {
            protocol::write_command_message(self.socket.get_mut(), 0, &command, self.version)?;
            let (_, payload) = self.read_message()?;
            let mut rest = payload.as_slice();
            match Command::read_tag_prefixed(&mut rest, self.version)? {
                (_, Command::Reply) => Ok(protocol::TagStructReader::new(&mut rest, self.version).read()?),
                (_, Command::Error(error)) => bail!("the sound server says: {error}"),
                _ => bail!("the sound server does not answer"),
            }
        }

        /// The next message's channel and payload.
        fn read_message(&mut self) -> Result<(u32, Vec<u8>)> {
            let descriptor = protocol::read_descriptor(&mut self.socket)?;
            ensure!(descriptor.length as usize <= protocol::MAX_MEMBLOCKQ_LENGTH, "the sound server talks nonsense");
            let mut payload = vec![0; descriptor.length as usize];
            self.socket.read_exact(&mut payload)?;
            Ok((descriptor.channel, payload))
        }
    }

    /// Empty if no sound server answers.
    pub fn sources() -> Vec<Source> {
        let list = || {
            let mut connection = Connection::open()?;
            let default = connection.request::<ServerInfo>(Command::GetServerInfo)?.default_source_name;
            let source = |info: SourceInfo| Source {
                name: info.name.to_string_lossy().into(),
                description: info.description.as_ref().unwrap_or(&info.name).to_string_lossy().into(),
                channels: info.channel_map.num_channels().into(),
                rate: info.sample_spec.sample_rate,
                is_monitor: info.monitor_of_sink_index.is_some(),
                is_default: default.as_ref() == Some(&info.name),
            };
            let infos: SourceInfoList = connection.request(Command::GetSourceInfoList)?;
            anyhow::Ok(infos.into_iter().map(source).collect())
        };
        list().inspect_err(|error| log::debug!("PulseAudio: {error:#}")).unwrap_or_default()
    }

    /// A stream from one source, which ends when that source does.
    pub struct RecordStream {
        connection: Connection,
        pub channels: usize,
        pub rate: u32,
        /// The start of a frame that has not fully arrived.
        bytes: Vec<u8>,
    }

    impl RecordStream {
        /// The channels come in the source's own order.
        pub fn start(source: &Source, buffers_per_second: u32) -> Result<Self> {
            let mut connection = Connection::open()?;
            let query = GetSourceInfo { index: None, name: Some(CString::new(source.name.as_str())?) };
            let info: SourceInfo = connection.request(Command::GetSourceInfo(query))?;
            let (channels, rate) = (info.channel_map.num_channels(), info.sample_spec.sample_rate);
            ensure!(channels > 0 && (1..=768_000).contains(&rate), "it has {channels} channels at {rate} Hz");
            let frame_bytes = u32::from(channels) * size_of::<f32>() as u32;
            let mut props = Props::new();
            props.set(Prop::MediaName, c"Sound for the picture");
            let parameters = RecordStreamParams {
                sample_spec: SampleSpec { format: SampleFormat::Float32Le, channels, sample_rate: rate },
                channel_map: info.channel_map,
                source_index: Some(info.index),
                buffer_attr: BufferAttr {
                    fragment_size: frame_bytes * rate.div_ceil(buffers_per_second),
                    max_length: frame_bytes * rate.div_ceil(2),
                    ..Default::default()
                },
                flags: StreamFlags { no_move: true, adjust_latency: true, ..Default::default() },
                props,
                ..Default::default()
            };
            let opened: CreateRecordStreamReply = connection.request(Command::CreateRecordStream(parameters))?;
            ensure!(opened.sink_index == info.index, "the sound server gave another source");
            Ok(Self { connection, channels: channels.into(), rate, bytes: Vec::new() })
        }

        /// Replaces `samples` with the next interleaved frames. Waits up to 2 s, and leaves it empty if none arrive, as
        /// happens while the source is suspended.
        pub fn read(&mut self, samples: &mut Vec<f32>) -> Result<()> {
            samples.clear();
            match self.connection.socket.fill_buf() {
                Ok([]) => bail!("the sound server has ended"),
                Ok(_) => {}
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return Ok(()),
                Err(error) => return Err(error.into()),
            }
            let (channel, payload) = self.connection.read_message()?;
            if channel == CONTROL_CHANNEL {
                return match Command::read_tag_prefixed(&mut payload.as_slice(), self.connection.version) {
                    Ok((_, Command::RecordStreamKilled(_))) => bail!("the sound server has closed it"),
                    // This arrives before any samples from the other source.
                    Ok((_, Command::RecordStreamMoved(_))) => bail!("the sound server has moved it to another source"),
                    _ => Ok(()),
                };
            }
            self.bytes.extend(payload);
            let whole = self.bytes.len() - self.bytes.len() % (self.channels * size_of::<f32>());
            samples.extend(self.bytes[..whole].as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)));
            self.bytes.drain(..whole);
            Ok(())
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use anyhow::{Result, bail};

    use super::Source;

    pub fn sources() -> Vec<Source> {
        Vec::new()
    }

    pub struct RecordStream {
        pub channels: usize,
        pub rate: u32,
    }

    impl RecordStream {
        pub fn start(_: &Source, _: u32) -> Result<Self> {
            bail!("there is no sound server")
        }

        pub fn read(&mut self, _: &mut Vec<f32>) -> Result<()> {
            bail!("there is no sound server")
        }
    }
}
