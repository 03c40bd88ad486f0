from django.urls import path

from buzzsite.pages.find import everywhere

urlpatterns = [path("find/", everywhere.find, name="find")]
