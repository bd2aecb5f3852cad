SECRET_KEY = "test"
USE_TZ = True
