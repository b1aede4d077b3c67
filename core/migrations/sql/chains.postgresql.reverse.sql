DROP TRIGGER events_stream_follows_events ON events_stream;
DROP TRIGGER events_extend_chain ON events_event;
DROP FUNCTION events_extend_chain;
DROP FUNCTION cutcard_refuse;
