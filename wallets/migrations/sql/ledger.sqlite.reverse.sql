DROP TRIGGER wallets_balance_starts_empty;
DROP TRIGGER wallets_close_transfer;
DROP TRIGGER wallets_apply_entry;
