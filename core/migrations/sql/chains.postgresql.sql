CREATE FUNCTION cutcard_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' ' || TG_ARGV[0];
END $$;

-- A new event must be the next of its stream. It moves the stream's head, and joins the sequencer's queue.
CREATE FUNCTION events_extend_chain() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE events_stream SET length = NEW.number, head = NEW.hash
    WHERE name = NEW.stream_id AND length = NEW.number - 1;
    IF NOT FOUND THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'an event must be the next of its stream';
    END IF;
    INSERT INTO events_unsequenced (event_id) VALUES (NEW.id);
    RETURN NULL;
END $$;

CREATE TRIGGER events_extend_chain AFTER INSERT ON events_event
FOR EACH ROW EXECUTE FUNCTION events_extend_chain();

CREATE TRIGGER events_stream_follows_events BEFORE UPDATE OR DELETE OR TRUNCATE ON events_stream
FOR EACH STATEMENT WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION cutcard_refuse('moves only with a new event');
