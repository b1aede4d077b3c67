from django.db import models


class Row(models.Model):
    amount = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.amount)
