-- Entries come first, and their transfer's row closes them. The deferred foreign key makes sure that the row follows.
CREATE TRIGGER wallets_apply_entry AFTER INSERT ON wallets_entry
BEGIN
    SELECT RAISE(ABORT, 'a transfer takes no more entries')
    WHERE EXISTS (SELECT 1 FROM wallets_transfer WHERE id = NEW.transfer_id);
    SELECT RAISE(ABORT, 'the player has no balance in this currency')
    WHERE NEW.account = 'player'
    AND NOT EXISTS (SELECT 1 FROM wallets_balance WHERE player_id = NEW.player_id AND currency = NEW.currency);
    UPDATE wallets_balance SET amount = amount + NEW.amount
    WHERE NEW.account = 'player' AND player_id = NEW.player_id AND currency = NEW.currency;
END;

CREATE TRIGGER wallets_close_transfer AFTER INSERT ON wallets_transfer
BEGIN
    SELECT RAISE(ABORT, 'a transfer needs entries, of its player and currency')
    WHERE 1 IS NOT (
        SELECT min(player_id = NEW.player_id AND currency = NEW.currency) FROM wallets_entry WHERE transfer_id = NEW.id
    );
    SELECT RAISE(ABORT, 'the entries of a transfer must sum to zero')
    WHERE 0 <> (SELECT sum(amount) FROM wallets_entry WHERE transfer_id = NEW.id);
END;

CREATE TRIGGER wallets_balance_starts_empty BEFORE INSERT ON wallets_balance WHEN NEW.amount <> 0
BEGIN SELECT RAISE(ABORT, 'wallets_balance moves only with an entry'); END;
