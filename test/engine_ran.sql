-- Fails unless the engine has sorted in this connection.
DO $$
BEGIN
  ASSERT EXISTS (SELECT FROM pg_runsort_history WHERE left_to_core IS NULL),
    'the engine did not run';
END $$;
