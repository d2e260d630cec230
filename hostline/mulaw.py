"""G.711 mu-law, the one-byte samples of a phone line, by FFmpeg's codec."""

import av


def encode_mulaw(pcm: bytes) -> bytes:
    """From 16-bit PCM. Half a sample at the end is dropped."""
    if not (samples := len(pcm) // 2):
        return b""
    frame = av.AudioFrame("s16", "mono", samples)
    frame.planes[0].update(pcm[: 2 * samples])
    codec = av.CodecContext.create("pcm_mulaw", "w")
    codec.format, codec.layout, codec.sample_rate, frame.sample_rate = "s16", "mono", 8000, 8000
    return b"".join(map(bytes, codec.encode(frame)))


def decode_mulaw(mulaw: bytes) -> bytes:
    """To 16-bit PCM."""
    codec = av.CodecContext.create("pcm_mulaw", "r")
    codec.layout, codec.sample_rate = "mono", 8000
    return b"".join(frame.to_ndarray().tobytes() for frame in codec.decode(av.Packet(mulaw)))
