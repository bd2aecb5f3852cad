from django.contrib.auth.views import LogoutView
from django.urls import path

from project.accounts import views

urlpatterns = [
    path("login/", views.SignIn.as_view(), name="login"),
    path("login/demo/", views.demo_sign_in, name="demo-login"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
