from uuid import uuid4

import pytest
from django.db import models

from core.models import FastModel
from tests.core.test_statements import columns


@pytest.mark.parametrize("model", FastModel.__subclasses__())
def test_the_fast_constructor_makes_what_django_s_does(model):
    def usual(**given):
        row = model.__new__(model)
        models.Model.__init__(row, **given)
        return row

    made = [field.attname for field in model._meta.concrete_fields if field.has_default() and callable(field.default)]
    links = {field.name: field.related_model(pk=uuid4()) for field in model._meta.concrete_fields if field.is_relation}
    for given in ({}, links):
        given = given | {name: uuid4() for name in made}
        quick, slow = model(**given), usual(**given)
        assert (columns(quick), quick._state.adding) == (columns(slow), True)
        assert all(getattr(quick, name) is row for name, row in given.items())
    assert all(getattr(model(), name) != getattr(model(), name) for name in made)
    with pytest.raises(TypeError):
        model(no_such_field=1)
