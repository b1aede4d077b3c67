from decimal import Decimal

from core.csv_lines import csv_lines


def test_text_stays_text_and_numbers_stay_numbers():
    rows = [["a,b", " =1", "'x", "-VIP", Decimal("-1.50"), 7, None, 'say "ā"'], ["x"]]
    assert list(csv_lines(rows)) == ['''"a,b",' =1,''x,'-VIP,-1.50,7,,"say ""ā"""\r\n''', "x\r\n"]
    assert list(csv_lines(rows, quote_text=True)) == [
        '''"a,b","' =1","''x","'-VIP",-1.50,7,"","say ""ā"""\r\n''',
        '"x"\r\n',
    ]
