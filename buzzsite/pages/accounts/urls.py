from django.contrib.auth.views import LogoutView
from django.urls import path

from buzzsite.pages.accounts import activity, signing_in

urlpatterns = [
    path("accounts/", signing_in.account, name="account"),
    path("accounts/login/", signing_in.SignIn.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", signing_in.change_password, name="password_change"),
    path("accounts/setup/<str:code>/", signing_in.setup, name="setup"),
    path("activity/", activity.activity, name="activity"),
]
