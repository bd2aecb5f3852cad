from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from project.accounts import addresses, invitations, joining, own, resets, views

urlpatterns = [
    path("login/", views.SignIn.as_view(), name="login"),
    path("login/demo/", views.demo_sign_in, name="demo-login"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("", own.overview, name="account"),
    path("sign-up/", joining.sign_up, name="sign-up"),
    path("join/", joining.join, name="join"),
    path("invitations/", invitations.page, name="invitations"),
    path("invitations/mail-<int:pk>/", invitations.send, name="mail-invitation"),
    path("invitations/withdraw-<int:pk>/", invitations.withdraw, name="withdraw-invitation"),
    path("reset/", resets.ask, name="password_reset"),
    path("reset/new/", resets.choose_password, name="new-password"),
    path("reset/address/", addresses.choose_address, name="mail-address"),
    path("confirm-address/", addresses.confirm_address, name="confirm-address"),
    path("password/", own.ChangePassword.as_view(), name="password_change"),
    path("revoke-token-<int:pk>/", own.revoke_token, name="revoke-token"),
]
