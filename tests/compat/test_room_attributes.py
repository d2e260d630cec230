from hostline.compat.rooms import ATTRIBUTE_AGENT_NAME, TOPIC_TRANSCRIPTION, caption_attributes


def test_livekit_still_uses_the_names_that_frontends_know():
    assert (TOPIC_TRANSCRIPTION, ATTRIBUTE_AGENT_NAME) == ("lk.transcription", "lk.agent.name")
    assert caption_attributes("SG_1", "TR_1", final=True) == {
        "lk.segment_id": "SG_1",
        "lk.transcription_final": "true",
        "lk.transcribed_track_id": "TR_1",
    }
