-- Entries come first, in one statement, and their transfer's row closes them. The deferred foreign key makes sure
-- that the row follows.
CREATE FUNCTION wallets_check_entries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    total numeric;
BEGIN
    SELECT sum(amount) INTO total FROM added GROUP BY transfer_id, currency
    HAVING sum(amount) <> 0 OR (SELECT true FROM wallets_transfer WHERE id = transfer_id);
    IF total <> 0 THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'the entries of a transfer must sum to zero';
    ELSIF FOUND THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a transfer takes no more entries';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER wallets_check_entries AFTER INSERT ON wallets_entry REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION wallets_check_entries();

CREATE FUNCTION wallets_apply_entry() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE wallets_balance SET amount = amount + NEW.amount WHERE player_id = NEW.player_id AND currency = NEW.currency;
    IF NOT FOUND THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'the player has no balance in this currency';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER wallets_apply_entry AFTER INSERT ON wallets_entry
FOR EACH ROW WHEN (NEW.account = 'player') EXECUTE FUNCTION wallets_apply_entry();

CREATE FUNCTION wallets_close_transfer() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT bool_and(player_id = NEW.player_id AND currency = NEW.currency)
        FROM wallets_entry WHERE transfer_id = NEW.id) IS NOT TRUE THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a transfer needs entries, of its player and currency';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER wallets_close_transfer AFTER INSERT ON wallets_transfer
FOR EACH ROW EXECUTE FUNCTION wallets_close_transfer();

CREATE TRIGGER wallets_balance_starts_empty BEFORE INSERT ON wallets_balance
FOR EACH ROW WHEN (NEW.amount <> 0) EXECUTE FUNCTION cutcard_refuse('moves only with an entry');

CREATE TRIGGER wallets_balance_follows_entries BEFORE UPDATE OR DELETE OR TRUNCATE ON wallets_balance
FOR EACH STATEMENT WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION cutcard_refuse('moves only with an entry');
