//! Decodes a sound file to interleaved samples. FFmpeg does this if it is installed. Without it, a built-in decoder
//! reads WAV, FLAC, MP3 and Ogg Vorbis.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    panic::catch_unwind,
    path::Path,
    process::ChildStdout,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rodio::{ChannelCount, SampleRate, Source};

use crate::ffmpeg::{self, Ffmpeg, NotInstalled};
use afterimage_core::files::open_plain;

const MAX_RATE: u32 = 768_000;
const MAX_CHANNELS: u16 = 64;
/// The first bytes of the tags that programs append to a finished WAV file.
const TAG_SIGNATURES: [&[u8]; 5] = [b"ID3", b"id3 ", b"TAG", b"APET", b"LIST"];

/// Iterating blocks while it reads and decodes. The rate and the channels stay the same to the end.
pub struct SoundDecoder {
    pub rate: SampleRate,
    pub channel_count: ChannelCount,
    samples: Box<dyn Iterator<Item = f32> + Send>,
}

impl SoundDecoder {
    /// Opens the first sound track of a file. Blocks until the first samples are decoded.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = open_plain(path).context("cannot open the sound file")?;
        ensure!(file.metadata()?.len() > 0, "the file is empty");
        let is_cut_short = is_wav_cut_short_by_its_header(&mut file).unwrap_or(false);
        let decoder = match Self::with_ffmpeg(path, is_cut_short) {
            Err(missing) if missing.is::<NotInstalled>() => {
                Self::built_in(file, is_cut_short).map_err(|error| anyhow!("{error}; {missing}"))
            }
            decoder => decoder,
        };
        decoder.map_err(|error| anyhow!("cannot decode it: {error}"))
    }

    /// FFmpeg writes Sun AU, which is raw samples after a header with the rate and the channel count.
    fn with_ffmpeg(path: &Path, is_cut_short: bool) -> Result<Self> {
        let mut command = ffmpeg::command("ffmpeg", "error");
        command.args(is_cut_short.then_some(["-ignore_length", "1"]).into_iter().flatten());
        command.arg("-i").arg(ffmpeg::file_url(path));
        command.args(["-map", "0:a:0", "-map_metadata", "-1", "-c:a", "pcm_f32be", "-f", "au", "pipe:"]);
        let mut process = Ffmpeg::start(&mut command, |_| {})?;
        let mut output = BufReader::new(process.take_stdout()?);
        let Some((rate, channel_count)) = read_au_header(&mut output) else {
            drop(output);
            return match process.wait() {
                Err(error) if !error.to_string().contains("matches no streams") => Err(error),
                _ => bail!("it has no sound track"),
            };
        };
        Self::new(rate, channel_count, FfmpegSamples { name: path.display().to_string(), output, process })
    }

    fn built_in(mut file: File, is_cut_short: bool) -> Result<Self> {
        ensure!(!is_cut_short, "its header gives the wrong length");
        file.rewind()?;
        let length = file.metadata()?.len();
        let builder = rodio::Decoder::builder().with_data(BufReader::new(file)).with_byte_len(length);
        // Gapless decoding stops at the length in the header, which for some MP3 files is only an estimate.
        let builder = builder.with_gapless(false);
        // Symphonia panics on some headers, such as one with a sample rate of 0.
        let decoder = catch_unwind(|| builder.build()).map_err(|_| anyhow!("its header is damaged"))??;
        Self::new(decoder.sample_rate(), decoder.channels(), decoder)
    }

    fn new(rate: SampleRate, count: ChannelCount, samples: impl Iterator<Item = f32> + Send + 'static) -> Result<Self> {
        ensure!(rate.get() <= MAX_RATE, "its sample rate is {rate} Hz; convert it to {MAX_RATE} Hz or less");
        ensure!(count.get() <= MAX_CHANNELS, "it has {count} channels; convert it to {MAX_CHANNELS} or fewer");
        let mut samples = samples.fuse().peekable();
        ensure!(samples.peek().is_some(), "it holds no samples");
        Ok(Self { rate, channel_count: count, samples: Box::new(samples) })
    }
}

impl Iterator for SoundDecoder {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        self.samples.next()
    }
}

struct FfmpegSamples {
    name: String,
    output: BufReader<ChildStdout>,
    process: Ffmpeg,
}

impl Iterator for FfmpegSamples {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let sample = read_word(&mut self.output).map(f32::from_bits);
        if sample.is_none()
            && let Err(error) = self.process.wait()
        {
            log::error!("{}: cannot decode the rest of it: {error}", self.name);
        }
        sample
    }
}

fn read_word(input: &mut impl Read) -> Option<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes).ok().map(|()| u32::from_be_bytes(bytes))
}

/// Reads up to the first sample. `None` if the header is incomplete, or has no rate or no channels.
pub fn read_au_header(input: &mut impl Read) -> Option<(SampleRate, ChannelCount)> {
    let [_signature, data_offset, _length, _encoding, rate, channels] = std::array::from_fn(|_| read_word(input));
    io::copy(&mut input.take(data_offset?.checked_sub(24)?.into()), &mut io::sink()).ok()?;
    Some((SampleRate::new(rate?)?, ChannelCount::new(channels?.try_into().ok()?)?))
}

/// Whether this is a WAV file whose samples go on past the end that its header gives. A recorder that lost power leaves
/// such a file, and so does one that wrote more than 4 GiB. Fails if the file ends there.
pub fn is_wav_cut_short_by_its_header(file: &mut (impl Read + Seek)) -> io::Result<bool> {
    let mut header = [0; 12];
    file.read_exact(&mut header)?;
    let [b'R', b'I', b'F', b'F', a, b, c, d, b'W', b'A', b'V', b'E'] = header else { return Ok(false) };
    file.seek(SeekFrom::Start(8 + u64::from(u32::from_le_bytes([a, b, c, d]))))?;
    // Less than this is padding. The first byte may be padding too.
    let mut rest = [0; 4096];
    file.read_exact(&mut rest)?;
    Ok(!TAG_SIGNATURES.iter().any(|tag| rest.starts_with(tag) || rest[1..].starts_with(tag)))
}
