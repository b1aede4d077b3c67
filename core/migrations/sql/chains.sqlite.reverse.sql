DROP TRIGGER events_extend_chain;
