-- A new event must be the next of its stream. It moves the stream's head, and joins the sequencer's queue.
CREATE TRIGGER events_extend_chain AFTER INSERT ON events_event
BEGIN
    SELECT RAISE(ABORT, 'an event must be the next of its stream')
    WHERE NEW.number - 1 IS NOT (SELECT length FROM events_stream WHERE name = NEW.stream_id);
    UPDATE events_stream SET length = NEW.number, head = NEW.hash WHERE name = NEW.stream_id;
    INSERT INTO events_unsequenced (event_id) VALUES (NEW.id);
END;
