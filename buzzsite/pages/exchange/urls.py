from django.urls import path

from buzzsite.pages.exchange import exporting, importing

urlpatterns = [
    path("knowledge/import/", importing.import_page, name="import"),
    path("knowledge/export/", exporting.export, name="export"),
]
