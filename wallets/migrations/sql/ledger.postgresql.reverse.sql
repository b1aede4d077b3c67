DROP TRIGGER wallets_balance_follows_entries ON wallets_balance;
DROP TRIGGER wallets_balance_starts_empty ON wallets_balance;
DROP TRIGGER wallets_close_transfer ON wallets_transfer;
DROP TRIGGER wallets_apply_entry ON wallets_entry;
DROP TRIGGER wallets_check_entries ON wallets_entry;
DROP FUNCTION wallets_close_transfer, wallets_apply_entry, wallets_check_entries;
